#include "kinds/cpp/class_stage.hpp"

#include "base/error.hpp"
#include "kinds/cpp/registry.hpp"

namespace quern {
namespace {

/// With no source and sink, it serves a fold.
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
  const Configuration& configuration() override { return context_.conf(); }
  Counters& counters() override { return context_.report.counters; }
  void set_status(std::string_view status) override { context_.report.status = status; }
  std::atomic<bool>& sign_of_life() override { return context_.heartbeat.sign_of_life(); }

 private:
  TaskContext& context_;
  RecordSource* input_;
  RecordSink* output_;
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
  ClassStage(const detail::UserClass& user, std::optional<KeyGrouping> grouping)
      : user_(user), grouping_(grouping) {}

  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override {
    if (!can_read(user_.input.key, input.key) || !can_read(user_.input.value, input.value)) {
      fail("{} reads <{}, {}>, but its input holds <{}, {}>", type_name(*user_.identity),
           type_name(*user_.input.key.identity), type_name(*user_.input.value.identity),
           type_that_reads(input.key), type_that_reads(input.value));
    }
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
    EngineHost host(context, &input, &output);
    if (grouping_ && grouping_->parts > 0) {
      host.group_length = grouping_->length;
      host.group_parts = grouping_->parts;
    }
    const detail::CallScope scope;
    user_.run(host);
    if (grouping_) context.count_groups(host.groups);
  }

 private:
  detail::UserClass user_;
  std::optional<KeyGrouping> grouping_;
};

class ShowingSink final : public RecordSink {
 public:
  ShowingSink(const detail::RecordInfo& types, RecordSink& next) : types_(types), next_(next) {}

  void write(RecordSpan records) override {
    text_.clear();
    ends_.clear();
    for (const Record& record : records) {
      add(types_.key, record.key);
      add(types_.value, record.value);
    }
    text_.append(Memory::kPadding, '\0');
    shown_.clear();
    const char* start = text_.data();
    for (std::size_t index = 0; index < ends_.size(); index += 2) {
      const char* const key_end = text_.data() + ends_[index];
      const char* const end = text_.data() + ends_[index + 1];
      shown_.push_back({{std::exchange(start, end), key_end}, {key_end, end}});
    }
    next_.write(shown_);
  }

 private:
  void add(const detail::TypeInfo& type, std::string_view field) {
    if (type.show != nullptr) {
      type.show(field, text_);
    } else {
      text_ += field;
    }
    ends_.push_back(text_.size());
  }

  const detail::RecordInfo& types_;
  RecordSink& next_;
  std::string text_;
  std::vector<std::size_t> ends_;
  std::vector<Record> shown_;
};

class ShowingStage final : public WrappedStage {
 public:
  ShowingStage(std::unique_ptr<Stage> stage, const detail::RecordInfo& types)
      : WrappedStage(std::move(stage)), types_(types) {}

  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override {
    const RecordTypes stored = inner().output_types(input);
    return {types_.key.show != nullptr ? FieldType::kText : stored.key,
            types_.value.show != nullptr ? FieldType::kText : stored.value};
  }

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    ShowingSink sink(types_, output);
    inner().run(input, sink, context);
  }

 private:
  detail::RecordInfo types_;
};

}  // namespace

std::unique_ptr<Stage> make_class_stage(const detail::UserClass& user,
                                        std::optional<KeyGrouping> grouping) {
  return std::make_unique<ClassStage>(user, grouping);
}

std::unique_ptr<Stage> with_fields_shown(std::unique_ptr<Stage> stage,
                                         const detail::RecordInfo& output) {
  if (output.key.show == nullptr && output.value.show == nullptr) return stage;
  return std::make_unique<ShowingStage>(std::move(stage), output);
}

}  // namespace quern
