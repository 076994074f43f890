#pragma once

#include <memory>

#include "task/stage_traits.hpp"
#include "task/task_context.hpp"

namespace quern {

/// A mapper, combiner or reducer. One object serves every attempt of a process, on any thread.
class Stage : public Interface {
 public:
  /// The types of what it writes, given those of what it reads. Throws if it cannot read those.
  [[nodiscard]] virtual RecordTypes output_types(RecordTypes input) const = 0;

  /// Memory::kPadding readable bytes follow each key that it reads, and must follow each that it
  /// writes.
  virtual void run(RecordSource& input, RecordSink& output, TaskContext& context) const = 0;

  /// For a mapper or reducer: all that `run` wrote has been combined and stored.
  virtual void finish(TaskContext& /*context*/) const {}

  [[nodiscard]] virtual StageTraits traits() const { return {}; }
  /// For a combiner whose traits have a `fold_size`.
  virtual std::unique_ptr<Fold> make_fold(TaskContext& /*context*/) const { return nullptr; }
};

/// The base of a stage that does something around another.
class WrappedStage : public Stage {
 public:
  explicit WrappedStage(std::unique_ptr<Stage> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override {
    return inner_->output_types(input);
  }
  void finish(TaskContext& context) const override { inner_->finish(context); }
  [[nodiscard]] StageTraits traits() const override { return inner_->traits(); }
  std::unique_ptr<Fold> make_fold(TaskContext& context) const override {
    return inner_->make_fold(context);
  }

 protected:
  [[nodiscard]] const Stage& inner() const { return *inner_; }

 private:
  std::unique_ptr<Stage> inner_;
};

/// Puts a `Wrapper` around the stage, if there is one.
template <class Wrapper, class... Args>
void wrap_stage(std::unique_ptr<Stage>& stage, Args&&... arguments) {
  if (stage) stage = std::make_unique<Wrapper>(std::move(stage), std::forward<Args>(arguments)...);
}

/// Writes what it reads.
std::unique_ptr<Stage> make_identity_stage();

}  // namespace quern
