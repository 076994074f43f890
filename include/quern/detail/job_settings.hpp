#pragma once

#include <functional>
#include <map>
#include <memory>
#include <quern/configuration.hpp>
#include <quern/counters.hpp>
#include <quern/formats.hpp>
#include <stop_token>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace quern {
struct JobPlan;

/// How much of each phase of a job is done, from 0 to 1.
struct Progress {
  double map = 0;
  double reduce = 0;
};
}  // namespace quern

namespace quern::detail {

enum class Role { kReader, kMapper, kCombiner, kPartitioner, kSortKey, kReducer };
enum class CacheList { kFiles, kArchives, kClasspathFiles, kClasspathArchives };

/// The part of Job that does not depend on the types of its records.
class JobSettings {
 public:
  JobSettings(Configuration settings, std::string_view name);
  JobSettings(const JobSettings&) = delete;
  JobSettings& operator=(const JobSettings&) = delete;
  ~JobSettings();

  [[nodiscard]] Configuration& conf() const;

  void add_input(std::string_view paths);
  void add_mapped_input(std::string_view paths, const InputChoice& format, std::size_t mapper);
  void set_reader_of_last_input(std::size_t reader);
  void set_row_input(std::int64_t rows, int tasks);
  void set_input_format(const InputChoice& format);
  void set_output(std::string_view folder);
  void set_output_format(const OutputChoice& format);
  void add_named_output(std::string_view name, const OutputChoice& format,
                        std::size_t class_number);
  void set_compression(Compression compression);
  void set_lazy_output();
  void set_reducers(int count);
  void set_class(Role role, std::size_t class_number);
  void set_descending();
  void set_group_parts(int parts);
  void set_total_order();
  void set_quiet();
  void set_progress_report(std::function<void(Progress)> report);
  void add_to_cache(CacheList list, std::string_view uri);
  /// Says that an object of this class was given with a state that tasks would not get.
  void note_lost_state(const std::type_info& function);

  Counters run(const std::stop_token& stop);

 private:
  /// Records a call that may be made only once. A second, with another argument, fails a check.
  void note_choice(std::string_view call, std::string argument);
  /// Takes the settings of `current` out of the configuration, and puts in those of `next`.
  void replace_format(FormatSettings& current, const FormatSettings& next);
  /// Fails a check for each call since the last run that would have no effect.
  void check_calls() const;

  std::unique_ptr<JobPlan> plan_;
  /// Job's members that were called since the last run, by name, with their arguments.
  std::map<std::string, std::string, std::less<>> calls_;
  std::vector<std::string> problems_;
  FormatSettings input_format_;
  FormatSettings output_format_;
  std::function<void(Progress)> report_progress_;
};

}  // namespace quern::detail
