#pragma once

#include <memory>
#include <quern/configuration.hpp>
#include <string_view>

#include "record/record.hpp"
#include "task/plan.hpp"

namespace quern {

/// Turns records into what one run of a command reads.
class CommandInput : public Interface {
 public:
  /// The next bytes, which last until the next call; none only at the end.
  virtual std::string_view next(RecordSource& records) = 0;
};

/// Turns what one run of a command writes into records.
class CommandOutput : public Interface {
 public:
  [[nodiscard]] virtual RecordTypes types() const = 0;

  /// Writes the whole records at the start of `bytes`, and returns their length. The rest comes
  /// again with more after it. At the end it must take everything or throw. Memory::kPadding
  /// readable bytes follow `bytes`.
  virtual std::size_t take(std::string_view bytes, bool at_end, RecordSink& to) = 0;
};

/// Whether each shuffled value keeps the separator before it, so that key and value together are
/// the mapper's exact line. `-outputformat lines` needs that, and gets it if only commands read and
/// write the shuffle's records. False until the plan has its stages.
bool shuffles_whole_lines(const JobPlan& plan);

/// The protocols that the `stream.*` settings choose. See InputFormat::hides_key for `hides_key`.
std::unique_ptr<CommandInput> make_command_input(const Configuration& conf, StageRole role,
                                                 bool hides_key, bool shuffles_whole_lines = false);
std::unique_ptr<CommandOutput> make_command_output(const Configuration& conf, StageRole role,
                                                   bool shuffles_whole_lines = false);

}  // namespace quern
