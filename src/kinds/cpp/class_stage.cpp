#include "kinds/cpp/class_stage.hpp"

#include "base/error.hpp"
#include "kinds/cpp/named_outputs.hpp"
#include "kinds/cpp/registry.hpp"
#include "kinds/cpp/showing_sink.hpp"
#include "record/field.hpp"
#include "task/current_key.hpp"
#include "task/group_window.hpp"

namespace quern {
namespace {

/// The engine as a user's class sees it. The host of a fold has no input and no output.
class EngineHost final : public detail::Host {
 public:
  explicit EngineHost(TaskContext& context, RecordSource* input = nullptr,
                      RecordSink* output = nullptr)
      : context_(context), input_(input), output_(output) {}

  RecordSpan read() override { return input_->next(); }
  void write(RecordSpan records) override {
    if (output_ != nullptr) return output_->write(records);
    refused += records.size();
  }
  void write_named(std::string_view name, const std::type_info& type, Record record) override {
    if (!named_) {
      fail("a combiner cannot write to the named output {}, since it may run any number of times",
           in_quotes(name));
    }
    named_->write(name, type, record);
  }
  void allow_named_outputs() { named_.emplace(context_); }
  const Configuration& configuration() override { return context_.conf(); }
  Counters& counters() override { return context_.report.counters; }
  void set_status(std::string_view status) override { context_.report.status = status; }
  std::atomic<bool>& sign_of_life() override { return context_.heartbeat.sign_of_life(); }

 private:
  TaskContext& context_;
  RecordSource* input_;
  RecordSink* output_;
  std::optional<NamedWriters> named_;
};

std::string_view type_that_reads(FieldType type) {
  constexpr std::array kNames{"Text",         "Bytes",  "None", "bool", "std::int8_t",
                              "std::int16_t", "Int",    "Long", "Int",  "Long",
                              "float",        "Double", "Bytes"};
  return kNames.at(static_cast<std::size_t>(type));
}

bool can_read(const detail::TypeInfo& wanted, FieldType given) {
  const auto is_raw = [](FieldType type) {
    return type == FieldType::kText || type == FieldType::kBytes;
  };
  return wanted.stored_as == FieldType::kNull ||
         type_that_reads(wanted.stored_as) == type_that_reads(given) ||
         (wanted.show == nullptr && is_raw(wanted.stored_as) && is_raw(given));
}

class HostedFold final : public Fold {
 public:
  HostedFold(const detail::UserClass& user, TaskContext& context)
      : host_(context), fold_(user.make_fold(host_)) {}

  std::size_t apply(std::span<const FoldStep> steps) override {
    const detail::CallScope scope;
    const std::size_t done = fold_->apply(steps);
    host_.first_error.rethrow_if_any();
    return done;
  }

 private:
  EngineHost host_;
  std::unique_ptr<Fold> fold_;
};

class ClassStage final : public Stage {
 public:
  ClassStage(const detail::UserClass& user, StageRole role, KeyGrouping grouping)
      : user_(user), role_(role), grouping_(grouping) {}

  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override {
    require_readable(type_name(*user_.identity), user_.input, input);
    return stored_types(user_.output);
  }

  [[nodiscard]] StageTraits traits() const override {
    StageTraits traits{.needs_sorted_keys = false};
    if (user_.make_fold != nullptr) traits.fold_size = user_.input.value.size;
    return traits;
  }

  std::unique_ptr<Fold> make_fold(TaskContext& context) const override {
    return std::make_unique<HostedFold>(user_, context);
  }

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    const auto& bisection = context.spec().plan.spec.key_window;
    if (!bisection || role_ != StageRole::kReducer) return run_class(input, output, context);
    GroupWindow window(input, bisection->groups,
                       [&](std::string_view key) { return std::string(grouping_.group_of(key)); });
    run_class(window, output, context);
  }

 private:
  void run_class(RecordSource& input, RecordSink& output, TaskContext& context) const {
    EngineHost host(context, &input, &output);
    if (role_ != StageRole::kCombiner) host.allow_named_outputs();
    if (grouping_.parts > 0) {
      host.group_length = grouping_.length;
      host.group_parts = grouping_.parts;
    }
    const detail::CallScope scope;
    const CurrentKey key([&, type = input.types().key] { return text_of(host.group_key, type); });
    try {
      user_.run(host);
    } catch (...) {
      if (host.group_key) context.report.key = key.text();
      throw;
    }
    if (role_ == StageRole::kReducer) context.count_groups(host.groups);
  }

  /// None for a key that cannot be decoded, which may be why the task has failed.
  [[nodiscard]] std::optional<std::string> text_of(std::optional<std::string_view> key,
                                                   FieldType type) const try {
    if (!key) return std::nullopt;
    Buffer space;
    if (user_.input.key.show == nullptr) return std::string(as_text(type, *key, space));
    std::string text;
    user_.input.key.show(*key, text);
    return text;
  } catch (const std::exception&) {
    return std::nullopt;
  }

  detail::UserClass user_;
  StageRole role_;
  KeyGrouping grouping_;
};

class ShowingStage final : public WrappedStage {
 public:
  ShowingStage(std::unique_ptr<Stage> stage, const detail::RecordInfo& types)
      : WrappedStage(std::move(stage)), types_(types) {}

  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override {
    return shown_types(types_, inner().output_types(input));
  }

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    ShowingSink sink(types_, output);
    inner().run(input, sink, context);
  }

 private:
  detail::RecordInfo types_;
};

}  // namespace

void require_readable(std::string_view reader, const detail::RecordInfo& wanted,
                      RecordTypes given) {
  if (can_read(wanted.key, given.key) && can_read(wanted.value, given.value)) return;
  fail("{} reads <{}, {}>, but its input holds <{}, {}>", reader, type_name(*wanted.key.identity),
       type_name(*wanted.value.identity), type_that_reads(given.key), type_that_reads(given.value));
}

std::unique_ptr<Stage> make_class_stage(const detail::UserClass& user, StageRole role,
                                        KeyGrouping grouping) {
  return std::make_unique<ClassStage>(user, role, grouping);
}

std::unique_ptr<Stage> with_fields_shown(std::unique_ptr<Stage> stage,
                                         const detail::RecordInfo& output) {
  if (output.key.show == nullptr && output.value.show == nullptr) return stage;
  return std::make_unique<ShowingStage>(std::move(stage), output);
}

}  // namespace quern
