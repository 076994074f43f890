#include "cli/fs/copier.hpp"

#include "base/error.hpp"
#include "commit/old_output.hpp"
#include "fs/drafts.hpp"

namespace quern::cli::fs {

Copier::Copier(Shell& shell, const Arguments& arguments, Overwrite overwrite)
    : shell_(shell), overwrite_(overwrite), permissions_(shell.file_systems()) {
  for (const auto& [flag, value] : arguments.flags()) {
    if (flag.starts_with('p')) kept_ += flag == "p" ? "top" : flag.substr(1);
  }
}

void Copier::copy(const Item& source, const Item& target) {
  copy_tree(survey(source, Purpose::kCopy), target);
}

void Copier::move(const Item& source, const Item& target) {
  if (target.is_folder() || target.path == source.path) target.refuse("File exists");
  if (target.status && target.status->is_same_file_as(*source.status)) {
    fail("`{}' to `{}': are the same file", source.shown, target.shown);
  }
  if (target.status && target.status->is_special) target.refuse("Is a pipe, socket or device");
  if (!moved_to_.insert(target.path).second) {
    fail("`{}' to `{}': would replace a file that was just moved", source.shown, target.shown);
  }
  const std::size_t failures = shell_.failures();
  const Tree tree = survey(source, Purpose::kMove);
  if (shell_.failures() == failures) copy_tree(tree, target);
  if (shell_.failures() != failures) source.refuse("Not moved, since not all of it can be copied");
  // A server may report a rename that did not happen, so look at the copy before removing anything.
  const std::optional<FileStatus> arrived = target.file_system->status(target.path);
  if (!arrived || arrived->is_folder != source.is_folder() ||
      (!arrived->is_folder && arrived->length != source.status->length)) {
    source.refuse(formatted("Not removed, since `{}' is not a whole copy of it", target.shown));
  }
  remove_copied(tree);
}

// All is listed before anything is made. Otherwise a copy could meet its own result, through a link
// or from a folder around the stand-in for HDFS, and never end.
Copier::Tree Copier::survey(Item item, Purpose purpose) {
  throw_if_interrupted();
  item.require_exists();
  if (purpose == Purpose::kMove || !item.is_named) item.require_not_special();
  Tree tree{.item = std::move(item)};
  if (!tree.item.is_folder()) return tree;
  const std::size_t failures = shell_.failures();
  for (Item& child : tree.item.entries()) {
    shell_.attempt([&] {
      if (child.is_checksum()) {
        tree.checksums.push_back(std::move(child));
      } else if (purpose == Purpose::kMove || !child.is_by_product()) {
        tree.children.push_back(survey(std::move(child), purpose));
      }
    });
  }
  tree.is_whole = shell_.failures() == failures;
  return tree;
}

void Copier::copy_tree(const Tree& tree, const Item& target) {
  throw_if_interrupted();
  const Item& source = tree.item;
  if (source.is_folder() && (target.status || !target.file_system->renames_folders_atomically())) {
    if (target.status && !target.is_folder()) target.refuse("Is not a directory");
    copy_in_place(tree, target);
    return keep_attributes(source, target);
  }
  if (overwrite_ != Overwrite::kNo && target.status &&
      target.status->is_same_file_as(*source.status)) {
    return;
  }
  const unsigned allowed = permissions_.allowed_by_mode(source, target) &
                           permissions_.allowed_by_folders(source, target);
  if (source.is_folder()) {
    copy_as_new_folder(tree, target, allowed);
  } else {
    write_whole(target, overwrite_, allowed,
                [&](ByteSink& sink) { transfer_.copy_file(source, sink); });
  }
  keep_attributes(source, target);
}

void Copier::copy_children(const Tree& tree, const std::function<void(const Tree&)>& copy_child) {
  const auto hint = expect_files(tree);
  const std::size_t missing_before = shell_.failures() - already_there_;
  const Tree* mark = nullptr;
  for (const Tree& child : tree.children) {
    throw_if_interrupted();
    if (child.item.path.name() == kSuccessMark) {
      mark = &child;
    } else {
      shell_.attempt([&] { copy_child(child); });
    }
  }
  const bool lacks_files = !tree.is_whole || shell_.failures() - already_there_ != missing_before;
  if (mark != nullptr && !lacks_files) shell_.attempt([&] { copy_child(*mark); });
}

void Copier::copy_in_place(const Tree& tree, const Item& target) {
  if (tree.children.empty()) target.file_system->make_folders(target.path);
  const bool exists = target.status.has_value();
  copy_children(tree, [&](const Tree& child) {
    const Item copy = target.child(child.item.path.name(), exists);
    if (overwrite_ == Overwrite::kNo && !child.item.is_folder() && copy.status &&
        !copy.is_folder() && copy.status->length == child.item.status->length) {
      ++already_there_;
      copy.refuse("File exists");
    }
    copy_tree(child, copy);
  });
}

std::unique_ptr<Interface> Copier::expect_files(const Tree& tree) {
  FileSystem& file_system = *tree.item.file_system;
  if (file_system.renames_folders_atomically()) return nullptr;  // Only object stores take hints.
  std::vector<ExpectedRead> reads;
  for (const Tree& child : tree.children) {
    const FileStatus& file = *child.item.status;
    if (!file.is_folder) reads.push_back({file.path, file_system.pin(file), 0, file.length});
  }
  return file_system.expect(reads);
}

void Copier::copy_as_new_folder(const Tree& tree, const Item& target, unsigned allowed) {
  Item draft = target;
  draft.path = target.path.parent() / draft_name_for(target.path.name());
  target.file_system->make_restricted_folder(draft.path, allowed);
  discarding_on_failure(*target.file_system, draft.path, [&] {
    fill_draft(tree, draft);
    publish(draft.path, target, Overwrite::kNo);
  });
}

void Copier::fill_draft(const Tree& tree, const Item& draft) {
  FileSystem& file_system = *draft.file_system;
  copy_children(tree, [&](const Tree& child) {
    const Item& source = child.item;
    const Item target{.path = draft.path / source.path.name(), .file_system = &file_system};
    // The draft has the source folder's restrictions, but a link's target has other folders above
    // it.
    unsigned allowed = permissions_.allowed_by_mode(source, target);
    if (source.status->is_link) allowed &= permissions_.allowed_by_folders(source, target);
    if (source.is_folder()) {
      file_system.make_restricted_folder(target.path, allowed);
      fill_draft(child, target);
    } else {
      write_new(file_system, target.path, allowed,
                [&](ByteSink& sink) { transfer_.copy_file(source, sink); });
    }
    keep_attributes(source, target);
  });
  file_system.sync_folder(draft.path);
}

void Copier::keep_attributes(const Item& source, const Item& target) const {
  const FileStatus& file = *source.status;
  const auto keeps = [this](char letter) { return kept_.find(letter) != std::string::npos; };
  if (keeps('t')) target.file_system->set_times(target.path, file.modified_ms, file.accessed_ms);
  if (keeps('o')) target.file_system->set_owner(target.path, file.owner, file.group);
  if (keeps('p')) target.file_system->set_permissions(target.path, file.permissions);
}

void Copier::remove_copied(const Tree& tree) {
  const Item& source = tree.item;
  FileSystem& file_system = *source.file_system;
  const FileStatus& copied = *source.status;
  const std::optional<FileStatus> now = file_system.entry(source.path);
  if (!now) return;
  // Removing a link loses nothing, and what lies behind it stays.
  if (!copied.is_link || !now->is_link) {
    if (now->is_link || now->inode != copied.inode ||
        (!copied.is_folder &&
         (now->length != copied.length || now->modified_ms != copied.modified_ms))) {
      source.refuse("Changed while it was being moved, so it is kept");
    }
  }
  if (!now->is_folder || now->is_link) return static_cast<void>(file_system.remove(source.path));
  const std::size_t failures = shell_.failures();
  for (const Tree& child : tree.children) shell_.attempt([&] { remove_copied(child); });
  for (const Item& checksum : tree.checksums) file_system.remove(checksum.path);
  if (!file_system.remove_if_empty(source.path) && shell_.failures() == failures) {
    source.refuse("Files arrived in it while it was being moved, and are still there");
  }
}

}  // namespace quern::cli::fs
