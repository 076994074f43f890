#pragma once

#include <functional>
#include <string>

#include "task/plan.hpp"

namespace quern {

/// Only those groups of a reducer's input that are numbered from `first` up to, but without, `end`.
class GroupWindow final : public RecordSource {
 public:
  /// Gives what is equal for neighbouring keys of one group.
  using GroupOf = std::function<std::string(std::string_view key)>;

  /// With no `group_of`, each record is a group.
  GroupWindow(RecordSource& source, JobSpec::Window window, GroupOf group_of)
      : source_(source), window_(window), group_of_(std::move(group_of)) {}

  [[nodiscard]] RecordTypes types() const override { return source_.types(); }

  RecordSpan next() override {
    while (begun_ <= window_.end) {
      const RecordSpan batch = source_.next();
      if (batch.empty()) break;
      std::size_t from = begun_ > window_.first ? 0 : batch.size();
      std::size_t to = 0;
      for (; to < batch.size(); ++to) {
        if (!begins_group(batch[to].key)) continue;
        if (begun_++ == window_.first) from = to;
        if (begun_ > window_.end) break;
      }
      if (from < to) return batch.subspan(from, to - from);
    }
    return {};
  }

 private:
  bool begins_group(std::string_view key) {
    if (!group_of_) return true;
    std::string group = group_of_(key);
    if (begun_ > 0 && group == group_) return false;
    group_ = std::move(group);
    return true;
  }

  RecordSource& source_;
  JobSpec::Window window_;
  GroupOf group_of_;
  std::uint64_t begun_ = 0;  ///< How many groups have begun.
  std::string group_;
};

}  // namespace quern
