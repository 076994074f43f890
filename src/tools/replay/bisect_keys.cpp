#include "tools/replay/bisect_keys.hpp"

#include <limits>

#include "base/error.hpp"
#include "base/log.hpp"
#include "config/class_name.hpp"
#include "config/keys/all.hpp"
#include "kinds/stock/stock_rules.hpp"
#include "kinds/streaming/protocol.hpp"
#include "record/field.hpp"
#include "task/group_window.hpp"
#include "tools/replay/failure_search.hpp"
#include "tools/replay/foreground.hpp"

namespace quern {
namespace {

/// A window over all keys or records. Its end fits a Java long.
constexpr JobSpec::Window kEverything{0, std::numeric_limits<std::int64_t>::max()};

/// Without `-groupby`, a command finds its own groups. They must lie in one partition however many
/// there are, so a group is then what the partitioner cannot tell apart.
GroupWindow::GroupOf streaming_groups(const SortOrder* group_order, const Configuration& conf,
                                      RecordTypes types) {
  if (group_order != nullptr) {
    return [group_order](std::string_view key) {
      const Record record{key, {}};
      Buffer group;
      std::size_t end = 0;
      group_order->append_sort_keys({&record, 1}, group, &end);
      return std::string(group.view());
    };
  }
  if (stock_class_name(keys::kPartitioner.get(conf)) == "HashPartitioner") {
    return [](std::string_view key) { return std::string(key); };
  }
  const std::shared_ptr<Partitioner> partitioner = stock_shuffle_rules(conf, types).partitioner;
  return [partitioner](std::string_view key) {
    const Record record{key, {}};
    std::uint32_t partition = 0;
    partitioner->assign({&record, 1}, std::numeric_limits<std::int32_t>::max(), &partition);
    return std::to_string(partition);
  };
}

/// What a Streaming reducer would get.
struct Glimpse {
  std::uint64_t records = 0;
  std::string first_key;
  std::string first_line;
};

/// Gives a Streaming reducer some of the records in the plan's window. With a glimpse to fill, it
/// only looks at them.
class WindowedReducer final : public WrappedStage {
 public:
  WindowedReducer(std::unique_ptr<Stage> inner, const SortOrder* group_order,
                  JobSpec::Window records, Glimpse* glimpse)
      : WrappedStage(std::move(inner)),
        group_order_(group_order),
        records_(records),
        glimpse_(glimpse) {}

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    const JobPlan& plan = context.spec().plan;
    GroupWindow groups(input, plan.spec.key_window->groups,
                       streaming_groups(group_order_, plan.settings, input.types()));
    GroupWindow records(groups, records_, {});
    if (glimpse_ == nullptr) return inner().run(records, output, context);
    for (RecordSpan batch; !(batch = records.next()).empty(); glimpse_->records += batch.size()) {
      if (glimpse_->records > 0) continue;
      Buffer text;
      glimpse_->first_key = as_text(input.types().key, batch[0].key, text);
      text.clear();
      append_lines(batch.first(1), input.types(),
                   {.separator = shuffles_whole_lines(plan) ? "" : "\t"}, text);
      glimpse_->first_line = text.view();
    }
  }

 private:
  const SortOrder* group_order_;
  JobSpec::Window records_;
  Glimpse* glimpse_;
};

class KeyBisection {
 public:
  explicit KeyBisection(TaskReplay& replay)
      : replay_(replay),
        is_streaming_(!replay.needs_worker() && !replay.job().plan.spec.java),
        window_(replay.job().plan.spec.key_window.emplace(
            JobSpec::KeyWindow{replay.task().number, replay.scratch().path() + "/.partition"})) {}

  void run() {
    note(formatted("Bisecting the keys of {}", replay_.task().short_name()));
    const AttemptReport whole = attempt(kEverything);
    if (whole.outcome != Outcome::kFailed) {
      fail("the reducer does not fail on this input now, so no single key is to blame");
    }
    const FailureSearch search([&](JobSpec::Window groups) { return attempt(groups); }, whole);
    if (search.fails_on_nothing()) {
      fail("no single key is to blame: with no input at all, {}", whole.error);
    }
    const std::optional<std::uint64_t> count = search.failing_count();
    if (!count) fail("the reducer does not fail alike each time, so no single key is to blame");
    const FailureSearch::Finding found = search.find(*count);
    if (found.length() > 1) {
      fail("no single key makes the reducer fail; it takes the {} up to {}",
           counted(found.length(), "key"), name_of_last_key(found));
    }
    report_key(found);
  }

 private:
  AttemptReport attempt(JobSpec::Window groups, JobSpec::Window records = kEverything,
                        Glimpse* glimpse = nullptr) {
    window_.groups = groups;
    return replay_.run([&](Pipeline& pipeline) {
      if (!is_streaming_) return;
      wrap_stage<WindowedReducer>(pipeline.reducer, pipeline.group_order.get(), records, glimpse);
    });
  }

  Glimpse look_at(JobSpec::Window groups, JobSpec::Window records = kEverything) {
    Glimpse glimpse;
    const AttemptReport report = attempt(groups, records, &glimpse);
    if (report.outcome != Outcome::kSucceeded) fail("{}", report.error);
    return glimpse;
  }

  /// A class that fails after its last key, as in `cleanup`, names none.
  std::string name_of_last_key(const FailureSearch::Finding& found) {
    const std::uint64_t end = found.stretch.end;
    if (is_streaming_) return in_quotes(look_at({end - 1, end}).first_key);
    return found.report.key ? in_quotes(*found.report.key) : "key number " + with_commas(end);
  }

  void report_key(const FailureSearch::Finding& key) {
    if (!is_streaming_) {
      note_failure_alone("key", key.report);
      return print_data(
          formatted("{}\n", key.report.key ? *key.report.key : name_of_last_key(key)));
    }
    const Glimpse group = look_at(key.stretch);
    const FailureSearch::Finding record =
        FailureSearch([&](JobSpec::Window records) { return attempt(key.stretch, records); },
                      key.report)
            .find(std::max<std::uint64_t>(group.records, 1));
    if (record.length() == 1) {
      note_failure_alone("record", record.report);
      return print_data(look_at(key.stretch, record.stretch).first_line);
    }
    note_failure_alone(formatted("key's {}", counted(group.records, "record")), key.report);
    print_data(group.first_key + '\n');
  }

  TaskReplay& replay_;
  bool is_streaming_;
  JobSpec::KeyWindow& window_;
};

}  // namespace

void bisect_keys(TaskReplay& replay) { KeyBisection(replay).run(); }

}  // namespace quern
