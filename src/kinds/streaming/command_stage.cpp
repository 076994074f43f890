#include "kinds/streaming/command_stage.hpp"

#include "base/error.hpp"
#include "base/peak_memory.hpp"
#include "config/checks.hpp"
#include "config/keys/streaming.hpp"
#include "kinds/streaming/command_checks.hpp"
#include "kinds/streaming/command_words.hpp"
#include "kinds/streaming/failure_place.hpp"
#include "kinds/streaming/pipeline_watch.hpp"
#include "kinds/streaming/program_search.hpp"
#include "kinds/streaming/pump.hpp"
#include "kinds/streaming/shell_syntax.hpp"

namespace quern {
namespace {

/// Hadoop lets a command leave its input unread if all of that fits in Hadoop's write buffer.
constexpr std::uint64_t kLargestOptionalInput = 128 << 10;

bool checks_only_warn(TaskContext& context) { return !Checks(context.conf()).stop_the_job(); }

/// As fail_check, except that a warning goes into the report. The client then shows it once, even
/// if the attempt ran on a cluster.
void fail_attempt_check(TaskContext& context, const std::string& problem) {
  if (!checks_only_warn(context)) fail_check(context.conf(), problem);
  context.report.warnings.push_back(problem);
}

class CommandStage final : public Stage {
 public:
  CommandStage(std::string_view command, StageRole role, bool hides_key, const Configuration& conf)
      : command_(command),
        words_(command_words(command)),
        subject_(formatted("the {} {}", name_of(role), in_quotes(command))),
        role_(role),
        hides_key_(hides_key),
        exit_is_failure_(keys::kExitIsFailure.get(conf)),
        types_(make_command_output(conf, role)->types()) {
    make_command_input(conf, role, hides_key);  // Throws now if its settings are bad.
    if (words_.empty()) fail_usage("-{} has an empty command", name_of(role));
  }

  [[nodiscard]] RecordTypes output_types(RecordTypes /*input*/) const override { return types_; }
  [[nodiscard]] StageTraits traits() const override {
    return {.command = command_, .writes_lines = types_.value == FieldType::kText};
  }

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    const Configuration& conf = context.conf();
    const bool has_whole_lines = shuffles_whole_lines(context.spec().plan);
    const auto encoder = make_command_input(conf, role_, hides_key_, has_whole_lines);
    const auto decoder = make_command_output(conf, role_, has_whole_lines);
    Reporter reporter(keys::kReporterPrefix.get(conf), context);
    Command command = resolve_command(words_, context);
    std::optional<PipelineWatch> pipelines;
    if (exit_is_failure_) pipelines.emplace(command, !checks_only_warn(context));
    Pump pump(std::move(command), {input, *encoder, *decoder, output, reporter}, context.heartbeat);
    if (context.is_in_lockstep) pump.feed_in_lockstep();
    if (role_ == StageRole::kReducer) slow_down_at_earlier_failure(pump, context.spec());
    const Pump::Result result = pump.run();
    context.left_last_batch = context.is_in_lockstep && pump.has_left_last_batch();
    context.report.command_cpu_seconds += result.status.cpu_seconds;
    note_peak_memory(context.report.counters, role_ != StageRole::kReducer,
                     result.status.peak_memory);
    try {
      if (!result.status.succeeded() && exit_is_failure_) {
        fail("{} {}{}{}", subject_, result.status.describe(), shell_syntax_advice(command_, role_),
             missing_file_advice(command_, context));
      }
      if (pipelines) check_pipelines(*pipelines, context);
    } catch (const Error&) {
      if (role_ == StageRole::kReducer) ask_for_place_of_failure(pump, context);
      throw;
    }
    check_stragglers(result, context);
    pump.finish_output();
    check_input_was_read(pump.measure_input(), context);
  }

 private:
  void ask_for_place_of_failure(const Pump& pump, TaskContext& context) const {
    if (context.spec().plan.spec.key_window) return;
    context.report.command_bytes_read = pump.bytes_read();
    context.find_failure = [this, &context](RecordSource& input) {
      const auto encoder = make_command_input(context.conf(), role_, hides_key_,
                                              shuffles_whole_lines(context.spec().plan));
      find_place_of_failure(input, *encoder, context.report);
    };
  }

  void check_pipelines(const PipelineWatch& pipelines, TaskContext& context) const {
    const std::optional<PipelineWatch::Failure> failure = pipelines.failure();
    if (!failure) return;
    std::string advice = missing_file_advice(command_, context);
    if (advice.empty())
      advice = "\n  If that is no failure, write the command as: { COMMAND || true; } | ...";
    try {
      fail_attempt_check(
          context, formatted("in a pipeline of {}, {} {}, so records may be lost.{}", subject_,
                             in_quotes(failure->command), failure->status.describe(), advice));
    } catch (const CheckFailure& error) {
      throw Error(error.what());  // Like any crash, it may not recur, so the task is tried again.
    }
  }

  void check_stragglers(const Pump::Result& result, TaskContext& context) const {
    if (result.left_output_open) {
      fail_attempt_check(
          context,
          formatted(
              "{} exited, but left a process that held its output open and wrote nothing for {}. "
              "That process was killed, so any later records are lost.\n  If it has work to "
              "finish, end the command with 'wait'. If not, start it with '>/dev/null 2>&1'.",
              subject_, human_duration(Pump::kStragglerSeconds)));
    } else if (result.left_errors_open) {
      context.report.warnings.push_back(formatted(
          "{} exited, but left a process that held its standard error open; that was killed",
          subject_));
    }
  }

  void check_input_was_read(Pump::InputUse input, TaskContext& context) const {
    if (input.unread_bytes == 0) return;
    const std::string problem = formatted("{} exited with {} of its input unread", subject_,
                                          human_bytes(input.unread_bytes));
    if (input.bytes <= kLargestOptionalInput) return context.report.warnings.push_back(problem);
    fail_attempt_check(context,
                       problem +
                           ", so those records are lost.\n  If it means to stop early, have it "
                           "discard the rest, as in: sh -c 'head -n 10; cat >/dev/null'");
  }

  std::string command_;
  std::vector<std::string> words_;
  std::string subject_;
  StageRole role_;
  bool hides_key_;
  bool exit_is_failure_;
  RecordTypes types_;
};

}  // namespace

std::unique_ptr<Stage> make_command_stage(std::string_view command, StageRole role, bool hides_key,
                                          const Configuration& conf) {
  return std::make_unique<CommandStage>(command, role, hides_key, conf);
}

}  // namespace quern
