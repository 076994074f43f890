#include "cli/fs/shell.hpp"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"

namespace quern::cli::fs {
namespace {

constexpr std::size_t kHeldOutput = 1 << 16;

/// Scripts look for the NameNode's own words, which Quern's message holds in brackets.
std::string in_hadoops_words(const SystemError& error) {
  const std::string_view message = error.what();
  const std::size_t start = message.find("' (user=");
  if (error.code() != EACCES || start == std::string_view::npos) return std::string(message);
  return formatted("Permission denied: {}",
                   message.substr(start + 3, message.rfind(')') - start - 3));
}

}  // namespace

void print_to_stderr(std::string_view line) {
  set_status_line("");
  static_cast<void>(std::fputs((printable(line) + '\n').c_str(), stderr));
}

Shell::Shell(std::string command, const Configuration& conf)
    : command_(std::move(command)),
      conf_(conf),
      file_systems_(conf),
      to_terminal_(::isatty(STDOUT_FILENO) == 1) {}

void Shell::attempt(const std::function<void()>& work) {
  try {
    return work();
  } catch (const UsageError&) {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const EndlessWalk&) {
    throw;
  } catch (const SystemError& error) {
    complain(in_hadoops_words(error));
  } catch (const Error& error) {
    complain(error.what());
  }
  ++failures_;
}

std::vector<Item> Shell::expand(std::span<const std::string> patterns) {
  std::vector<Item> items;
  for (const std::string& pattern : patterns) {
    attempt([&] {
      std::vector<Item> matches = Item::matching(file_systems_, pattern);
      if (matches.empty()) Item{.shown = pattern}.require_exists();
      items.insert(items.end(), std::make_move_iterator(matches.begin()),
                   std::make_move_iterator(matches.end()));
    });
  }
  return items;
}

std::vector<Item> Shell::expand_to_data(std::span<const std::string> patterns) {
  std::vector<Item> items;
  for (const std::string& pattern : patterns) {
    std::vector<Item> matches = expand({&pattern, 1});
    if (std::erase_if(matches, std::mem_fn(&Item::is_by_product)) > 0 && matches.empty()) {
      attempt([&] { Item{.shown = pattern}.require_exists(); });
    }
    items.insert(items.end(), std::make_move_iterator(matches.begin()),
                 std::make_move_iterator(matches.end()));
  }
  return items;
}

void Shell::for_each(std::span<const std::string> patterns, const Action& action) {
  for (const Item& item : expand(patterns)) attempt([&] { action(item); });
}

void Shell::for_each_existing(std::span<const std::string> patterns, bool recursive,
                              const Action& action) {
  for_each(patterns, [&](const Item& item) {
    item.require_exists();
    recursive ? descend(item, action) : action(item);
  });
}

void Shell::descend(const Item& item, const Action& action) {
  action(item);
  if (!item.is_folder()) return;
  for (const Item& child : item.entries()) {
    if (child.status && !child.status->is_link) attempt([&] { descend(child, action); });
  }
}

Item Shell::literal(const std::string& word) {
  return Item::named(file_systems_, word, file_systems_.qualify(path_of(word)));
}

Item Shell::local(const std::string& word) {
  const Path path = file_systems_.qualify_as_local(path_of(word));
  if (!path.is_local()) fail("`{}': Not a local path", word);
  return Item::named(file_systems_, Path(word).scheme().empty() ? word : path.path(), path);
}

void Shell::print_text(std::string_view text) {
  lines_.append(to_terminal_ ? printable(text, "\t\n") : text);
  if (to_terminal_ || lines_.size() >= kHeldOutput) flush();
}

void Shell::print_line(std::string_view line) { print_text(std::string(line) + '\n'); }

void Shell::complain(std::string_view message) {
  flush();
  print_to_stderr(formatted("{}: {}", command_, message));
}

void Shell::flush() { print(std::exchange(lines_, {})); }

}  // namespace quern::cli::fs
