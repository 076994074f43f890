#include "kinds/streaming/shell_tokens.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>

namespace quern {
namespace {

using namespace std::string_view_literals;

/// An operator comes before its prefixes, so that the longest match is found first.
constexpr std::array kControlOperators{"||"sv, "|&"sv, "&&"sv, ";;"sv, "|"sv,
                                       "&"sv,  ";"sv,  "("sv,  ")"sv,  "\n"sv};
constexpr std::array kRedirections{"<<<"sv, "<<-"sv, "<<"sv, "&>>"sv, "&>"sv, ">>"sv,
                                   ">&"sv,  ">|"sv,  "<&"sv, "<>"sv,  ">"sv,  "<"sv};

template <std::size_t Count>
std::size_t length_of_prefix(std::string_view text,
                             const std::array<std::string_view, Count>& among) {
  const auto found = std::ranges::find_if(among, [&](auto each) { return text.starts_with(each); });
  return found == among.end() ? 0 : found->size();
}

bool starts_here_document(std::string_view text) {
  return text.starts_with("<<") && !text.starts_with("<<<");
}

/// The length of the word that `text` starts with, or 0 if its end is in doubt.
std::size_t length_of_word(std::string_view text) {
  std::string closers;  // Of the quotes and brackets that are open, innermost last.
  std::size_t at = length_of_prefix(text, kRedirections);
  for (; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const char byte = rest.front();
    const char closer = closers.empty() ? '\0' : closers.back();
    if (closer == '\0' && " \t\n|&;)<>"sv.find(byte) != std::string_view::npos) break;
    if (closer == '\0' && byte == '{' && text.substr(0, at).ends_with("()")) break;
    if (byte == closer) {
      closers.pop_back();
      continue;
    }
    if (byte == '\\' && closer != '\'') ++at;
    if (byte == '\\' || closer == '\'' || closer == '`') continue;
    const bool starts_substitution = rest.starts_with("$(") || rest.starts_with("${");
    if (closer == '"' && !starts_substitution && byte != '`') continue;
    if (starts_substitution) {
      closers += text[++at] == '(' ? ')' : '}';
    } else if (byte == '`' || byte == '"') {
      closers += byte;
    } else if (byte == '\'') {
      // Shells disagree on a quote inside ${...}, and on one that is escaped inside $'...'.
      const bool may_escape = at > 0 && text[at - 1] == '$';
      if (closer == '}' || (may_escape && rest.substr(0, rest.find('\'', 1)).ends_with('\\')))
        return 0;
      closers += byte;
    } else if (byte == '(' && closer != '}') {
      closers += ')';
    } else if (closer == ')' &&
               (rest.starts_with("case ") || rest.starts_with("<<") ||
                (byte == '#' && " \t\n;("sv.find(text[at - 1]) != std::string_view::npos))) {
      return 0;  // These may hold a bracket or a quote that has no partner.
    }
  }
  return closers.empty() ? std::min(at, text.size()) : 0;
}

/// Skips the bodies of the here-documents that `line` opens. False if one's end is in doubt.
bool skip_here_documents(std::span<const std::string_view> line, std::string_view& script) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (!starts_here_document(line[at])) continue;
    const bool strips_tabs = line[at].starts_with("<<-");
    std::string mark(line[at].substr(strips_tabs ? 3 : 2));
    if (mark.empty() && at + 1 < line.size()) mark = line[++at];
    std::erase_if(mark, [](char byte) { return byte == '"' || byte == '\'' || byte == '\\'; });
    for (bool has_ended = false, may_continue = false; !has_ended;) {
      if (script.empty()) return false;
      std::string_view text = script.substr(0, script.find('\n'));
      script.remove_prefix(std::min(text.size() + 1, script.size()));
      while (strips_tabs && text.starts_with('\t')) text.remove_prefix(1);
      has_ended = text == mark;
      if (has_ended && may_continue) return false;
      may_continue = text.ends_with('\\');
    }
  }
  return true;
}

}  // namespace

std::optional<std::vector<std::string_view>> shell_tokens(std::string_view script) {
  std::vector<std::string_view> tokens;
  std::size_t line_start = 0;
  while (!script.empty()) {
    if (script.front() == ' ' || script.front() == '\t') {
      script.remove_prefix(1);
    } else if (script.starts_with("\\\n")) {
      script.remove_prefix(2);
    } else if (script.front() == '#') {
      script.remove_prefix(std::min(script.find('\n'), script.size()));
    } else {
      const bool only_looks_like_operator =
          script.starts_with("((") || script.starts_with("()") || script.starts_with("&>");
      std::size_t length =
          only_looks_like_operator ? 0 : length_of_prefix(script, kControlOperators);
      if (length == 0) length = length_of_word(script);
      if (length == 0) return std::nullopt;
      tokens.push_back(script.substr(0, length));
      script.remove_prefix(length);
      if (tokens.back() != "\n") continue;
      if (!skip_here_documents(std::span(tokens).subspan(line_start), script)) return std::nullopt;
      line_start = tokens.size();
    }
  }
  return tokens;
}

bool is_shell_operator(std::string_view token) {
  return std::ranges::find(kControlOperators, token) != kControlOperators.end();
}

}  // namespace quern
