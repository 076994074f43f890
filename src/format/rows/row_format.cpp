#include "format/rows/row_format.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "config/keys/rows.hpp"

namespace quern {
namespace {

RowStyle row_style_of(const Configuration& conf) {
  const std::string style = lowercase(keys::kRowsAs.get(conf));
  if (style == "json") return RowStyle::kJson;
  if (style == "tsv") return RowStyle::kTsv;
  fail("{} is {}, but must be json or tsv", keys::kRowsAs.name, in_quotes(style));
}

std::string listed_columns(std::span<const std::string> names) {
  constexpr std::size_t kMostListed = 30;
  std::vector<std::string> shown;
  for (const std::string& name : names.first(std::min(names.size(), kMostListed))) {
    shown.push_back(in_quotes(name));
  }
  return joined(shown, ", ") + (names.size() > kMostListed ? " and more" : "");
}

/// Finds a column by its name, or else by that in another letter case if only one has it.
class ColumnIndex {
 public:
  explicit ColumnIndex(std::span<const std::string> names) : names_(names) {
    for (std::size_t place = 0; place < names.size(); ++place) {
      places_.emplace(lowercase(names[place]), place);
    }
  }

  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
    const auto [first, last] = places_.equal_range(lowercase(name));
    for (auto each = first; each != last; ++each) {
      if (names_[each->second] == name) return each->second;
    }
    return std::distance(first, last) == 1 ? std::optional(first->second) : std::nullopt;
  }

 private:
  std::span<const std::string> names_;
  std::multimap<std::string, std::size_t> places_;
};

/// Empty if a wanted column is missing, or is wanted twice. `missing` is then its name.
std::vector<std::size_t> places_of_columns(std::span<const std::string> wanted,
                                           std::span<const std::string> names,
                                           std::string& missing) {
  const ColumnIndex index(names);
  std::vector<std::size_t> places;
  std::set<std::size_t> taken;
  for (const std::string& name : wanted) {
    const std::optional<std::size_t> place = index.find(name);
    if (!place || !taken.insert(*place).second) {
      missing = name;
      return {};
    }
    places.push_back(*place);
  }
  return places;
}

}  // namespace

std::string json_member_prefix(std::string_view name) {
  Buffer padded;
  padded.append(name);
  Buffer text;
  char* const start = text.room(kLongestEscape * name.size() + 2).data();
  return std::string(start, put_row_text<RowStyle::kJson>(padded.view(), start)) + ':';
}

RowFormat::RowFormat(const Configuration& conf, const InputSpec& spec)
    : style_(row_style_of(conf)),
      chosen_(keys::kRowsColumns.get(conf)),
      first_columns_(spec.row_columns) {
  std::set<std::string_view> seen;
  for (const std::string& name : chosen_) {
    if (!seen.insert(name).second) {
      fail("{} names {} twice", keys::kRowsColumns.name, in_quotes(name));
    }
  }
}

bool RowFormat::needs_first_columns() const { return style_ == RowStyle::kTsv && chosen_.empty(); }

void RowFormat::fix_columns(std::vector<std::string> names, InputSpec& spec) {
  spec.row_columns = first_columns_ = std::move(names);
}

RowLayout RowFormat::layout_for(std::span<const std::string> names,
                                std::string_view subject) const {
  const bool follows_first = needs_first_columns() && !first_columns_.empty();
  const std::span<const std::string> wanted = follows_first     ? std::span(first_columns_)
                                              : chosen_.empty() ? names
                                                                : std::span(chosen_);
  std::string missing;
  const std::vector<std::size_t> places = places_of_columns(wanted, names, missing);
  if (follows_first && (places.size() != wanted.size() || names.size() != wanted.size())) {
    fail(
        "{} has the columns {}, but the first file has {}, so their tab-separated fields would "
        "differ; choose those that all files have with {}",
        subject, listed_columns(names), listed_columns(wanted), keys::kRowsColumns.name);
  }
  if (places.size() != wanted.size() && chosen_.empty()) {
    fail("{} has two columns named {}; choose others with {}", subject, in_quotes(missing),
         keys::kRowsColumns.name);
  }
  if (places.size() != wanted.size()) {
    fail("{} has no column {}, which {} names; it has {}", subject, in_quotes(missing),
         keys::kRowsColumns.name, listed_columns(names));
  }

  const bool is_json = style_ == RowStyle::kJson;
  RowLayout layout{.style = style_, .suffix = !is_json ? "\n" : places.empty() ? "{}\n" : "}\n"};
  for (std::size_t index = 0; index < places.size(); ++index) {
    std::string prefix = is_json ? (index == 0 ? "{" : ",") + json_member_prefix(wanted[index])
                                 : std::string(index == 0 ? "" : "\t");
    layout.columns.push_back({places[index], std::move(prefix)});
  }
  return layout;
}

Lines RowReader::next_block() {
  block_.clear();
  const std::uint64_t rows = write_rows(block_);
  return {block_.view(), rows};
}

RecordSpan RowReader::next() {
  if (uncut_.empty()) uncut_ = next_block().text;
  std::size_t count = 0;
  for (; count < records_.size() && !uncut_.empty(); ++count) {
    const std::size_t length = uncut_.find('\n');
    records_[count] = {uncut_.substr(0, 0), uncut_.substr(0, length)};
    uncut_.remove_prefix(length + 1);
  }
  return {records_.data(), count};
}

Lines RowReader::next_lines(const LineStyle& style) {
  const bool wants_rows = !style.with_key && style.with_value && style.has_line_feed;
  return wants_rows ? next_block() : RecordReader::next_lines(style);
}

}  // namespace quern
