#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "cli/fs/copy_permissions.hpp"
#include "cli/fs/shell.hpp"
#include "cli/fs/transfer.hpp"
#include "cli/fs/writing.hpp"

namespace quern::cli::fs {

/// Copies and moves files and trees for one command. It follows links, and reports each file that
/// it cannot copy. A new file or folder gets its name only once its content is on disk.
class Copier {
 public:
  Copier(Shell& shell, const Arguments& arguments, Overwrite overwrite);

  void copy(const Item& source, const Item& target);
  /// Removes nothing unless all has arrived, and then only what has not changed since.
  void move(const Item& source, const Item& target);

 private:
  /// A source with all that it holds.
  struct Tree {
    Item item;
    std::vector<Tree> children;
    std::vector<Item> checksums;  ///< Are not copied, since a copy's would soon be out of date.
    bool is_whole = true;         ///< False if something below it could not be listed or followed.
  };
  enum class Purpose { kCopy, kMove };

  Tree survey(Item item, Purpose purpose);
  void copy_tree(const Tree& tree, const Item& target);
  /// Attempts `copy_child` on each child. `_SUCCESS` says that a folder is whole, so it comes last,
  /// and only if nothing else is missing.
  void copy_children(const Tree& tree, const std::function<void(const Tree&)>& copy_child);
  /// For a folder that exists, or that cannot be renamed, so that no draft can hide the copy.
  void copy_in_place(const Tree& tree, const Item& target);
  /// Lets the source fetch a folder's files ahead, while the result lives.
  static std::unique_ptr<Interface> expect_files(const Tree& tree);
  void copy_as_new_folder(const Tree& tree, const Item& target, unsigned allowed);
  void fill_draft(const Tree& tree, const Item& draft);
  void keep_attributes(const Item& source, const Item& target) const;
  void remove_copied(const Tree& tree);

  Shell& shell_;
  Overwrite overwrite_;
  std::string kept_;  ///< `t` for times, `o` for the owner, `p` for permissions.
  CopyPermissions permissions_;
  Transfer transfer_;
  std::set<Path> moved_to_;
  /// How many of the shell's failures only say that an earlier copy has brought a file.
  std::size_t already_there_ = 0;
};

}  // namespace quern::cli::fs
