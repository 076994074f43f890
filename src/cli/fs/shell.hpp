#pragma once

#include <functional>
#include <span>

#include "cli/fs/arguments.hpp"
#include "cli/fs/item.hpp"

namespace quern::cli::fs {

/// One run of one command. Like Hadoop's shell, it reports a path that fails and goes on.
class Shell {
 public:
  using Action = std::function<void(const Item&)>;

  Shell(std::string command, const Configuration& conf);

  [[nodiscard]] const Configuration& conf() const { return conf_; }
  FileSystems& file_systems() { return file_systems_; }

  /// Runs `work`, and reports its Error as "command: message".
  void attempt(const std::function<void()>& work);

  /// The items of each pattern in turn. One that matches nothing is reported.
  std::vector<Item> expand(std::span<const std::string> patterns);
  /// The same for a command that reads their bytes, so without by-products.
  std::vector<Item> expand_to_data(std::span<const std::string> patterns);
  /// Attempts `action` on each item of the patterns, missing ones too.
  void for_each(std::span<const std::string> patterns, const Action& action);
  /// The same for those that exist, and with `recursive` for all that is under them. Links that
  /// it finds there are passed over, so that nothing outside the tree is touched.
  void for_each_existing(std::span<const std::string> patterns, bool recursive,
                         const Action& action);

  /// The one path that a word names, with no pattern in it.
  Item literal(const std::string& word);
  /// The same for a path on this machine.
  Item local(const std::string& word);

  /// Text on standard output, made printable if that is a terminal.
  void print_text(std::string_view text);
  void print_line(std::string_view line);
  void complain(std::string_view message);
  void fail_silently() { ++failures_; }
  [[nodiscard]] std::size_t failures() const { return failures_; }
  /// Writes out the lines that are still held.
  void flush();

 private:
  void descend(const Item& item, const Action& action);

  std::string command_;
  Configuration conf_;
  FileSystems file_systems_;
  bool to_terminal_;
  std::string lines_;
  std::size_t failures_ = 0;
};

/// One line on standard error, as it is.
void print_to_stderr(std::string_view line);

}  // namespace quern::cli::fs
