#include "task/bad_record_search.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/bytes.hpp"
#include "base/exception_text.hpp"
#include "config/checks.hpp"
#include "config/keys/job.hpp"
#include "task/held_records.hpp"
#include "task/metering.hpp"

namespace quern {
namespace {

/// The input of one trial: the split's first good record, then those of a part of the held records
/// that are not marked as bad.
class TrialInput final : public RecordSource {
 public:
  struct Part {
    std::size_t first;
    std::size_t end;
    std::size_t batch_size;
  };

  TrialInput(RecordTypes types, const HeldRecords& opening, const HeldRecords& held, Part part)
      : types_(types),
        opening_(opening),
        held_(held),
        part_(part),
        next_(part.first),
        last_(next_) {}

  [[nodiscard]] RecordTypes types() const override { return types_; }

  RecordSpan next() override {
    std::size_t count = 0;
    if (!std::exchange(has_started_, true) && opening_.size() > 0) {
      batch_[count++] = opening_[0];
    } else {
      for (last_ = next_; next_ < part_.end && count < part_.batch_size; ++next_) {
        if (!held_.is_bad(next_)) batch_[count++] = held_[next_];
      }
    }
    return {batch_.data(), count};
  }

  Lines next_lines(const LineStyle& style) override {
    const RecordSpan batch = next();
    text_.clear();
    append_lines(batch, types_, style, text_);
    return {text_.view(), batch.size()};
  }

  /// Where the records that it has given end.
  [[nodiscard]] std::size_t end_of_given(bool without_last_batch) const {
    return without_last_batch ? last_ : next_;
  }

 private:
  RecordTypes types_;
  const HeldRecords& opening_;
  const HeldRecords& held_;
  Part part_;
  std::size_t next_;
  std::size_t last_;  ///< Where the last batch starts.
  bool has_started_ = false;
  std::array<Record, kBatchRecords> batch_;
  Buffer text_;
};

class DiscardingSink final : public RecordSink {
 public:
  void write(RecordSpan /*records*/) override {}
};

/// Holds a part of the split at a time, so that the split is read once however many trials it
/// takes.
class BadRecordSearch {
 public:
  BadRecordSearch(const Pipeline& pipeline, TaskContext& context, SearchLimits limits)
      : pipeline_(pipeline),
        context_(context),
        limits_(limits),
        format_(pipeline.input->format_of(*context.spec().split)),
        reader_(format_.open(*context.spec().split)),
        skipped_(context.skipped) {}

  std::vector<BadRecord> run() {
    while (load() && search_held()) continue;
    context_.is_in_lockstep = false;
    return std::move(found_);
  }

 private:
  struct Trial {
    std::optional<std::string> error;
    std::size_t end_of_taken = 0;
  };

  /// Up to this many suspects are given to the mapper one by one.
  static constexpr std::size_t kFewSuspects = 2 * kBatchRecords;
  /// When this many bad records have had a bad neighbour, twice as many others are tried at once.
  static constexpr std::size_t kLongStreak = 8;

  bool load() {
    constexpr std::size_t kMostHeld = 64 << 20;
    first_place_ += held_.size();
    held_.clear();
    const std::size_t room = std::min(limits_.memory / 4, kMostHeld);
    for (RecordSpan batch; held_.memory() <= room && !(batch = reader_->next()).empty();) {
      context_.heartbeat.beat();
      for (const Record& record : batch) {
        const bool is_bad = !skipped_.empty() && skipped_.front() == first_place_ + held_.size();
        if (is_bad) skipped_ = skipped_.subspan(1);
        held_.add(record, is_bad);
      }
    }
    return held_.size() > 0;
  }

  /// Returns whether the search goes on.
  bool search_held() {
    std::size_t from = 0;
    if (!find_opening(from)) return false;
    from =
        std::max<std::uint64_t>(from, std::max(limits_.first_place, first_place_) - first_place_);
    while (from < held_.size() && found_.size() < limits_.records) {
      const Trial rest = try_part({from, held_.size(), kBatchRecords});
      if (!rest.error) break;
      const std::optional<std::size_t> good_until = blame_one(from, rest.end_of_taken);
      if (!good_until) return false;
      from = *good_until;
    }
    return found_.size() < limits_.records;
  }

  /// Moves `from` past the split's first good record, if that is still to come. Returns whether the
  /// search goes on.
  bool find_opening(std::size_t& from) {
    for (; opening_.size() == 0 && from < held_.size(); ++from) {
      if (held_.is_bad(from)) continue;
      if (const Trial alone = try_alone(from); !alone.error) {
        opening_.add(held_[from], false);
      } else {
        BadRecord record = describe(from, alone);
        if (found_.empty() && try_part({from, from, 1}).error) return false;
        add(std::move(record));
        if (found_.size() == limits_.records) return false;
      }
    }
    return true;
  }

  /// Finds one bad record between `first` and `end`, where the mapper has just failed. That is
  /// nearly always in the last batch that it took; if it reads ahead, halving finds the record.
  /// Returns up to where the records are known to be good or marked.
  std::optional<std::size_t> blame_one(const std::size_t first, std::size_t end) {
    std::size_t low = first;
    std::size_t batch_size = kBatchRecords;
    std::size_t width = batch_size;
    bool reads_ahead = false;
    while (end > low + 1) {
      const bool is_first_close_look = batch_size > 1 && end - low <= kFewSuspects;
      const std::size_t from =
          is_first_close_look ? low : end - std::min(width, (end - low + 1) / 2);
      const std::size_t size = end - from <= kFewSuspects ? 1 : kBatchRecords;
      const Trial trial = try_part({from, end, size});
      if (!trial.error) {
        end = from;
        width *= 4;
        reads_ahead = true;
        continue;
      }
      if (from + 1 == end) return add(describe(from, trial), reads_ahead ? first : end);
      if (size < std::exchange(batch_size, size)) width = size;
      low = from;
      end = trial.end_of_taken;
    }
    const Trial alone = try_alone(low);
    if (!alone.error || held_.is_bad(low)) return std::nullopt;
    return add(describe(low, alone), reads_ahead ? first : low + 1);
  }

  std::optional<std::size_t> add(BadRecord record, std::size_t good_until = 0) {
    const std::size_t index = record.place - first_place_;
    if (held_.is_bad(index)) return std::nullopt;  // The mapper has failed on no record at all.
    held_.mark_bad(index);
    found_.push_back(std::move(record));
    const bool has_bad_neighbour = held_.is_bad(index - 1) || held_.is_bad(index + 1);
    if (has_bad_neighbour && ++streak_ == kLongStreak) require_some_good();
    return good_until;
  }

  /// Throws if the mapper fails on every sample of the held records. Setting them all aside one by
  /// one would take long, and hide a broken mapper.
  void require_some_good() {
    constexpr std::size_t kSamples = 2 * kLongStreak;
    if (held_.size() <= kBatchRecords) return;
    for (std::size_t sample = 1; sample <= kSamples; ++sample) {
      const std::size_t index = sample * (held_.size() - 1) / kSamples;
      if (!held_.is_bad(index) && !try_alone(index).error) return;
    }
    fail(
        "the mapper fails on every record that was tried, from all over its input, so {} sets "
        "none aside: {}",
        keys::kSkipRecords.name, found_.back().error);
  }

  Trial try_alone(std::size_t index) { return try_part({index, index + 1, 1}); }

  Trial try_part(TrialInput::Part part) {
    reset_attempt(pipeline_, context_);
    context_.is_in_lockstep = true;
    TrialInput input(reader_->types(), opening_, held_, part);
    MeteredSource source(input, context_.heartbeat);
    DiscardingSink nowhere;
    MeteredSink sink(nowhere, context_.heartbeat);
    Trial trial;
    try {
      pipeline_.mapper->run(source, sink, context_);
    } catch (const Interrupted&) {
      throw;
    } catch (const CheckFailure&) {
      throw;
    } catch (...) {
      trial.error = describe_current_exception("the mapper");
    }
    trial.end_of_taken = input.end_of_given(context_.left_last_batch);
    return trial;
  }

  /// Call it right after the trial of that record alone, whose log it quotes.
  [[nodiscard]] BadRecord describe(std::size_t index, const Trial& alone) const {
    const Record record = held_[index];
    const RecordTypes types = reader_->types();
    const bool has_offset = format_.keys_are_offsets();
    Buffer text;
    append_lines({&record, 1}, types,
                 {.with_key = !has_offset && types.key != FieldType::kNull,
                  .with_value = types.value != FieldType::kNull,
                  .spells_bytes = true,
                  .separates_empty_value = false},
                 text);
    BadRecord bad{.place = first_place_ + index,
                  .text = std::string(text.view().substr(0, text.size() - 1)),
                  .error = alone.error.value_or(""),
                  .standard_error = std::string(end_of_log(context_.log.text()))};
    if (has_offset) bad.offset = load_ordered<std::int64_t>(record.key.data());
    return bad;
  }

  const Pipeline& pipeline_;
  TaskContext& context_;
  SearchLimits limits_;
  InputFormat& format_;
  std::unique_ptr<RecordReader> reader_;
  std::span<const std::uint64_t> skipped_;  ///< Known bad records that are not yet loaded.
  HeldRecords opening_;                     ///< The split's first good record, once that is known.
  HeldRecords held_;
  std::uint64_t first_place_ = 0;  ///< Of the held records.
  std::size_t streak_ = 0;
  std::vector<BadRecord> found_;
};

}  // namespace

void reset_attempt(const Pipeline& pipeline, TaskContext& context) {
  const Path& folder = context.spec().output_folder;
  pipeline.file_systems->of(folder).remove(folder);
  context.start_over();
}

std::vector<BadRecord> search_for_bad_records(const Pipeline& pipeline, TaskContext& context,
                                              SearchLimits limits) {
  return BadRecordSearch(pipeline, context, limits).run();
}

}  // namespace quern
