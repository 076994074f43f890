#include "task/bad_records.hpp"

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "base/log.hpp"
#include "config/checks.hpp"
#include "config/keys/job.hpp"
#include "task/bad_record_search.hpp"
#include "task/counter_names.hpp"
#include "task/record_window.hpp"

namespace quern {
namespace {

constexpr std::size_t kLongestShownRecord = 200;

/// A split without its bad records. It keeps `first_suspect` at the earliest record that may still
/// be on its way to the mapper, which is where a search starts after a failure.
class GoodRecords final : public RecordReader {
 public:
  GoodRecords(std::unique_ptr<RecordReader> reader, std::span<const std::uint64_t> skipped,
              std::uint64_t& first_suspect)
      : reader_(std::move(reader)), skipped_(skipped), first_suspect_(first_suspect) {
    first_suspect_ = 0;
  }

  [[nodiscard]] RecordTypes types() const override { return reader_->types(); }
  [[nodiscard]] std::uint64_t bytes_read() const override { return reader_->bytes_read(); }

  RecordSpan next() override {
    while (true) {
      if (rest_.empty()) rest_ = reader_->next();
      if (rest_.empty()) return {};
      const std::uint64_t good = skipped_.empty() ? rest_.size() : skipped_.front() - place_;
      const RecordSpan batch = rest_.first(std::min<std::uint64_t>(good, rest_.size()));
      rest_ = rest_.subspan(std::max<std::size_t>(batch.size(), 1));
      if (!batch.empty()) return note(batch);
      skipped_ = skipped_.subspan(1);
      ++place_;
    }
  }

 private:
  /// More than a pipe and the buffers on its two sides hold.
  static constexpr std::uint64_t kMostInFlight = 3 << 19;

  RecordSpan note(RecordSpan batch) {
    batch_starts_.emplace_back(place_, bytes_);
    place_ += batch.size();
    for (const Record& record : batch) bytes_ += record.value.size() + 1;
    if (types().key != FieldType::kLong) {
      for (const Record& record : batch) bytes_ += record.key.size();
    }
    while (batch_starts_.size() > 1 && bytes_ - batch_starts_[1].second > kMostInFlight) {
      batch_starts_.pop_front();
    }
    first_suspect_ = batch_starts_.front().first;
    return batch;
  }

  std::unique_ptr<RecordReader> reader_;
  std::span<const std::uint64_t> skipped_;  ///< Those that are still to come.
  std::uint64_t& first_suspect_;
  RecordSpan rest_;
  std::uint64_t place_ = 0;
  std::uint64_t bytes_ = 0;
  /// The place of each recent batch, and how many bytes came before it.
  std::deque<std::pair<std::uint64_t, std::uint64_t>> batch_starts_;
};

}  // namespace

std::string describe_too_many_skipped(std::uint64_t most) {
  return formatted("the mapper fails on more than the {} that {} allows", counted(most, "record"),
                   keys::kSkipRecords.name);
}

void check_skipped_records(const JobPlan& plan, const Counters& counters) {
  if (plan.most_skipped == 0 || plan.spec.sample_ranges > 0) return;
  const auto skipped = static_cast<std::uint64_t>(counter::kSkippedRecords.in(counters));
  if (skipped == 0) return;
  if (skipped > plan.most_skipped) throw Error(describe_too_many_skipped(plan.most_skipped));
  if (counter::kMapInputRecords.in(counters) == 0) {
    fail("the mapper fails on every record; run the job without {} to see how",
         keys::kSkipRecords.name);
  }
  warn(formatted("the mapper failed on {}, which the output's folder {} lists",
                 counted(skipped, "record"), kSkippedFolder));
}

std::unique_ptr<RecordReader> BadRecords::open_split() {
  const AttemptSpec& spec = context_.spec();
  auto reader = pipeline_.input->open(*spec.split);
  if (const std::optional<JobSpec::Window>& window = spec.plan.spec.window) {
    return std::make_unique<RecordWindow>(std::move(reader), window->first, window->end);
  }
  if (spec.plan.most_skipped == 0 || spec.plan.mapper.skips_for_itself) return reader;
  return std::make_unique<GoodRecords>(std::move(reader), context_.skipped, first_suspect_);
}

void BadRecords::find_more_or_rethrow() {
  const JobPlan& plan = context_.spec().plan;
  if (plan.most_skipped == 0 || plan.spec.window) throw;
  std::vector<BadRecord> more;
  try {
    throw;
  } catch (const BadRecordsFound& error) {
    more = error.records;
  } catch (const Interrupted&) {
    throw;
  } catch (const CheckFailure&) {
    throw;
  } catch (...) {
    if (!plan.mapper.skips_for_itself) more = search();
    if (more.empty()) throw;
  }
  for (const BadRecord& record : more) found_[record.place] = record;
  reset_attempt(pipeline_, context_);
  if (found_.size() > plan.most_skipped) {
    context_.log.append(more.back().standard_error);
    throw CheckFailure(
        formatted("{}; one is {}, on which {}", describe_too_many_skipped(plan.most_skipped),
                  in_quotes(more.back().text.substr(0, kLongestShownRecord)), more.back().error));
  }
  context_.drop_folder();
  context_.skipped.clear();
  for (const auto& [place, record] : found_) context_.skipped.push_back(place);
}

std::vector<BadRecord> BadRecords::search() {
  const TaskLog log = context_.log;
  const std::string status = context_.report.status;
  const std::uint64_t wanted = context_.spec().plan.most_skipped + 1 - found_.size();
  std::vector<BadRecord> more =
      search_for_bad_records(pipeline_, context_, {first_suspect_, wanted, memory_});
  if (more.empty() && first_suspect_ > 0) {
    more = search_for_bad_records(pipeline_, context_, {0, wanted, memory_});
  }
  context_.log = log;
  context_.report.status = status;
  return more;
}

std::map<std::uint64_t, const FileRange*> BadRecords::ranges_by_place() {
  const InputSplit& split = *context_.spec().split;
  std::map<std::uint64_t, const FileRange*> ranges;
  std::uint64_t place = 0;
  for (const FileRange& range : split.ranges) {
    ranges[place] = &range;
    if (&range == &split.ranges.back()) break;
    const auto reader = pipeline_.input->open({.ranges = {range}, .order = split.order});
    for (RecordSpan batch; !(batch = reader->next()).empty(); context_.heartbeat.beat()) {
      place += batch.size();
    }
    if (place > found_.rbegin()->first) break;
  }
  return ranges;
}

void BadRecords::set_aside(SideOutputs& outputs) {
  if (found_.empty()) return;
  const auto ranges = ranges_by_place();
  RecordSink& sink = outputs.open(kSkippedFolder);
  for (const auto& [place, record] : found_) {
    nlohmann::ordered_json entry;
    std::uint64_t first_place = 0;
    if (!ranges.empty()) {
      const auto& [first, range] = *std::prev(ranges.upper_bound(place));
      first_place = first;
      entry["file"] = json_text(Path(range->path).shown());
      if (record.offset) entry["offset"] = *record.offset;
      entry["split_start"] = range->start;
    }
    entry["number"] = place - first_place + 1;
    entry["record"] = json_text(record.text);
    entry["error"] = json_text(record.error);
    if (!record.standard_error.empty()) entry["stderr"] = json_text(record.standard_error);
    Buffer line;
    line.append(entry.dump());
    const Record written{line.view(), {}};
    sink.write({&written, 1});
  }
  counter::kSkippedRecords.add(context_.report.counters, found_.size());
}

}  // namespace quern
