#include "tools/replay/foreground.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "base/error.hpp"
#include "base/log.hpp"
#include "exec/process/worker_driver.hpp"
#include "kinds/streaming/command_stage.hpp"
#include "kinds/streaming/command_words.hpp"
#include "kinds/streaming/program_search.hpp"
#include "record/span_source.hpp"
#include "tools/replay/kept_task.hpp"

namespace quern {
namespace {

/// Passes records on, and also writes them to a file as a command is fed them.
class SavedInput final : public RecordSource {
 public:
  SavedInput(RecordSource& records, std::function<std::unique_ptr<CommandInput>()> make_encoder,
             const std::string& path)
      : records_(records),
        make_encoder_(std::move(make_encoder)),
        file_(Descriptor::open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600)) {}

  [[nodiscard]] RecordTypes types() const override { return records_.types(); }

  RecordSpan next() override {
    const RecordSpan batch = records_.next();
    SpanSource source(batch, types());
    const auto encoder = make_encoder_();
    for (std::string_view bytes; !(bytes = encoder->next(source)).empty();) file_.write(bytes);
    return batch;
  }

  /// With what the command left unread.
  void finish() {
    while (!next().empty()) throw_if_interrupted();
    file_.close();
  }

 private:
  RecordSource& records_;
  std::function<std::unique_ptr<CommandInput>()> make_encoder_;
  Descriptor file_;
};

class PrintedOutput final : public RecordSink {
 public:
  PrintedOutput(RecordSink& records, RecordTypes types) : records_(records), types_(types) {}

  void write(RecordSpan records) override {
    lines_.clear();
    append_lines(records, types_, {}, lines_);
    print_data(lines_.view());
    records_.write(records);
  }

 private:
  RecordSink& records_;
  RecordTypes types_;
  Buffer lines_;
};

struct Foreground {
  TaskReplay& replay;
  std::string keep_folder;
  bool hides_key = false;
  bool has_kept_failure = false;
};

class ForegroundStage final : public WrappedStage {
 public:
  ForegroundStage(std::unique_ptr<Stage> inner, StageRole role, Foreground& foreground)
      : WrappedStage(std::move(inner)), role_(role), foreground_(foreground) {}

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    context.log.echo = [](std::string_view text) {
      static_cast<void>(std::fputs(printable(text, "\n\t").c_str(), stderr));
    };
    PrintedOutput printed(output, output_types(input.types()));
    context.show = print_data;
    RecordSink& sink = role_ == StageRole::kCombiner || traits().shows_output ? output : printed;
    if (foreground_.keep_folder.empty() || traits().command.empty()) {
      return inner().run(input, sink, context);
    }
    run_and_keep(input, sink, context);
  }

 private:
  void run_and_keep(RecordSource& input, RecordSink& output, TaskContext& context) const {
    const std::string draft = formatted("{}/.{}-input", foreground_.keep_folder, name_of(role_));
    SavedInput saved(
        input, [&] { return make_command_input(context.conf(), role_, foreground_.hides_key); },
        draft);
    try {
      inner().run(saved, output, context);
    } catch (const Error&) {
      // A combiner runs inside its mapper, which then fails too.
      if (!std::exchange(foreground_.has_kept_failure, true)) keep(saved, draft, context);
      ::unlink(draft.c_str());
      throw;
    }
    if (role_ != StageRole::kCombiner) keep(saved, draft, context);
    ::unlink(draft.c_str());
  }

  void keep(SavedInput& saved, const std::string& draft, TaskContext& context) const {
    const std::string& folder = foreground_.keep_folder;
    saved.finish();
    if (std::rename(draft.c_str(), (folder + "/input").c_str()) != 0)
      fail_errno("cannot rename", draft);
    keep_task(folder, resolve_command(command_words(traits().command), context),
              foreground_.replay.side_files(), "<../input");
  }

  StageRole role_;
  Foreground& foreground_;
};

/// A C++ task reads its input for itself, so what is kept is the worker's orders.
void keep_worker(TaskReplay& replay, const std::string& folder) {
  JobPlan plan = replay.job().plan;
  const PlannedJob job{replay.job().kind, replay.job().file_systems, plan};
  job.plan.work_folder = Path("file", "", folder) / "output";
  replace_file(folder + "/orders", worker_orders(job, replay.scratch(), replay.fresh_ledger()),
               0600);
  keep_task(folder, worker_command(job, replay.scratch()), replay.side_files(),
            "3<../orders 4>/dev/null 5>/dev/null");
}

}  // namespace

void print_data(std::string_view bytes) {
  static const bool is_terminal = ::isatty(STDOUT_FILENO) == 1;
  print(is_terminal ? std::string_view(printable(bytes, "\n\t")) : bytes);
}

AttemptReport replay_in_foreground(TaskReplay& replay, const std::string& keep_folder) {
  if (!keep_folder.empty() && replay.scratch().working_folder() != replay.scratch().path()) {
    fail(
        "this task runs in the launch folder, which --keep does not copy. Replay it without that, "
        "or with -D quern.task.folder=private and -files for what it opens");
  }
  if (replay.needs_worker() && !keep_folder.empty()) keep_worker(replay, keep_folder);
  Foreground foreground{replay, keep_folder};
  return replay.run([&](Pipeline& pipeline) {
    foreground.hides_key = pipeline.input->hides_key();
    if (replay.task().is_map()) {
      wrap_stage<ForegroundStage>(pipeline.mapper, StageRole::kMapper, foreground);
      wrap_stage<ForegroundStage>(pipeline.combiner, StageRole::kCombiner, foreground);
    } else {
      wrap_stage<ForegroundStage>(pipeline.reducer, StageRole::kReducer, foreground);
    }
  });
}

}  // namespace quern
