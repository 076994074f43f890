#include "kinds/java/java_attempt.hpp"

#include <array>
#include <bit>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/peak_memory.hpp"
#include "kinds/java/orders.hpp"
#include "task/bad_record.hpp"

namespace quern {
namespace {

std::vector<BadRecord> bad_records_in(const Message& message) {
  std::vector<BadRecord> records;
  for (const Message& each : message.at("records")) {
    BadRecord& record = records.emplace_back(
        BadRecord{.place = each.at("place"), .text = each.at("text"), .error = each.at("error")});
    if (each.at("offset") >= 0) record.offset = each.at("offset").get<std::uint64_t>();
  }
  return records;
}

}  // namespace

std::size_t partition_size_for(std::uint32_t reducers) {
  return reducers <= 1 ? 0 : (static_cast<std::size_t>(std::bit_width(reducers - 1)) + 7) / 8;
}

JavaAttempt::JavaAttempt(const JavaHost& host, TaskContext& context, std::string_view role,
                         RecordTypes input_types)
    : host_(host), context_(context) {
  const AttemptSpec& spec = context.spec();
  // What an earlier attempt left in a JVM may be why this task has failed.
  jvm_ = host.pool->take(jvm_options(spec.plan.settings, spec.id.task.kind), spec.id.number > 0,
                         context.heartbeat);
  jvm_->serve(context.heartbeat, context.log);
  is_ready_ = !std::exchange(jvm_->is_new, false);
  folder_ = spec.side_files->furnish(jvm_->working_folder());
  // A JVM keeps the last job that it was sent. An unfinished plan, or a replay's, may change under
  // the same id, so it is sent each time.
  const std::string job = spec.plan.has_stages && !host.is_replay ? spec.plan.id : "";
  if (std::exchange(jvm_->job, job) != job || job.empty()) {
    const Message order = job_order(host, context);
    send(order);
  }
  const Message order = attempt_order(host, context, *folder_, role, input_types);
  send(order);
}

JavaAttempt::~JavaAttempt() {
  if (!is_reusable_) jvm_->kill();
  jvm_->collect_log();
  folder_.reset();
  if (!is_reusable_) return;
  remove_children(jvm_->temporary_folder());
  host_.pool->give_back(std::move(jvm_));
}

void JavaAttempt::run(RecordSource& input, RecordSink& output) {
  exchange(input, output, context_.spec().id.task.is_map() && context_.spec().plan.combiner);
}

void JavaAttempt::combine(RecordSource& input, RecordSink& output) {
  static const Message order{{"op", "combine"}};
  send(order);
  exchange(input, output, false);
}

void JavaAttempt::exchange(RecordSource& input, RecordSink& output, bool answers_writes) {
  static const Message go{{"op", "go"}};
  Buffer written;
  std::array<Record, kBatchRecords> space;
  RecordFrame next_input;
  bool has_input = true;
  const auto prepare_input = [&] {
    next_input.clear();
    while (has_input && next_input.size() < kFrameSize) {
      const RecordSpan batch = input.next();
      next_input.add(batch);
      has_input = !batch.empty();
    }
  };
  prepare_input();
  for (Request request{}; (request = await(written)) != Request::kEnd;) {
    if (request == Request::kRead) {
      reply(next_input);
      prepare_input();  // The JVM works meanwhile.
    } else if (request == Request::kEndRun) {
      output.end_run();
    } else {
      for (std::string_view rest = written.view(); !rest.empty();)
        output.write(take_records(rest, space));
      if (answers_writes) send(go);
    }
  }
}

JavaAttempt::Request JavaAttempt::await(Buffer& records) {
  const Message message = receive(records);
  if (message.is_null()) return Request::kWrite;
  const Message& op = message.at("op");
  return op == "read" ? Request::kRead : op == "end_run" ? Request::kEndRun : Request::kEnd;
}

void JavaAttempt::reply(RecordFrame& records) { send(records); }

Message JavaAttempt::finish() {
  static const Message order{{"op", "finish"}};
  send(order);
  Buffer content;
  Message report = receive(content);
  for (const Message& each : report.at("counters")) {
    const Counters::Counter counter{each.at("group"), each.at("name"), each.at("value")};
    Counters& to = counter.is_built_in() ? context_.stage_counts : context_.report.counters;
    to.at(counter.group, counter.name) += counter.value;
  }
  context_.report.command_cpu_seconds += report.at("cpu_seconds").get<double>();
  is_reusable_ = report.at("is_reusable");
  return report;
}

Message JavaAttempt::receive(Buffer& content) {
  while (true) {
    try {
      if (jvm_->channel().receive(content) == FrameKind::kRecords) return nullptr;
    } catch (const ChannelClosed&) {
      fail_ended();
    }
    context_.heartbeat.beat();
    is_ready_ = true;
    Message message = parse_message(content);
    const Message& op = message.at("op");
    if (message.contains("status")) context_.report.status = message.at("status");
    if (message.contains("key")) context_.report.key = message.at("key").get<std::string>();
    if (message.contains("peak_memory")) {
      note_peak_memory(context_.report.counters, context_.spec().id.task.is_map(),
                       message.at("peak_memory").get<std::uint64_t>());
    }
    if (op == "failed") fail("{}", message.at("error").get<std::string>());
    if (op == "bad_records") throw BadRecordsFound(bad_records_in(message));
    if (op == "alive") {
      context_.heartbeat.set_progress(message.at("progress"));
    } else if (op == "show") {
      if (context_.show != nullptr) context_.show(message.at("text").get<std::string>());
    } else if (op == "read_run") {
      send_run(message.at("run"));
    } else if (op != "ready") {
      return message;
    }
  }
}

/// The JVM holds a frame of every run, so with many runs each is a single block.
void JavaAttempt::send_run(std::size_t run) {
  constexpr std::size_t kForAllRuns = 8 << 20;
  const std::size_t wanted =
      std::clamp<std::size_t>(kForAllRuns / context_.runs.size(), 1, kFrameSize);
  run_frame_.clear();
  for (BlockRecords block;
       run_frame_.size() < wanted && (block = context_.runs.at(run).next()).count > 0;) {
    run_frame_.add_stored(block.bytes);
  }
  send(run_frame_);
}

template <class Frame>
void JavaAttempt::send(Frame& frame) {
  try {
    jvm_->channel().send(frame);
  } catch (const ChannelClosed&) {
    // The JVM may have said why before it ended.
    for (Buffer content;;) receive(content);
  }
}

void JavaAttempt::fail_ended() {
  const ExitStatus status = jvm_->wait_for_exit();
  const TaskKind kind = context_.spec().id.task.kind;
  if (!is_ready_) {
    fail("its JVM {} as it started; its options are {}, from {}", status.describe(),
         in_quotes(joined(jvm_->options().words, " ")), options_setting(kind));
  }
  if (status.signal != 0) {
    fail("its JVM {}; if memory ran out, lower -Xmx in {}, or quern.threads", status.describe(),
         options_setting(kind));
  }
  fail(
      "its JVM {} before the task was done; mapreduce.{}.maxattempts sets how often a task is "
      "tried",
      status.describe(), kind == TaskKind::kMap ? "map" : "reduce");
}

}  // namespace quern
