#pragma once

#include <map>
#include <optional>
#include <quern/configuration.hpp>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "format/input_spec.hpp"
#include "split/job_splits.hpp"
#include "task/stage_traits.hpp"

namespace quern {

/// What a job is, beyond its settings: what its author asked for in code or by options, and what
/// planning found. A job's record keeps it by its members' names, which therefore must not change.
struct JobSpec {
  struct Rows {
    std::uint64_t count = 0;
    std::uint64_t tasks = 0;
    QUERN_FIELDS(count, tasks)
  };
  struct Window {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
    QUERN_FIELDS(first, end)
  };

  /// The groups of keys that a reducer gets in a bisection, counted from 0.
  struct KeyWindow {
    std::uint32_t partition = 0;
    /// A local file in which the first run leaves the partition, so that no other runs the maps.
    std::string saved_input;
    Window groups;
    QUERN_FIELDS(partition, saved_input, groups)
  };

  /// What the driver of a Java job has found out about it.
  struct Java {
    std::string jar;  ///< Empty for a program that was started by its class.
    std::vector<std::string> class_path;
    std::string text_format;    ///< The stock format by which the engine reads; else the JVM does.
    bool writes_lines = false;  ///< Whether the engine writes the part files.
    bool sorts_in_jvm = false;
    bool sorts_by_comparator = false;  ///< By the stock one that the settings name.
    bool has_combiner = false;
    FieldType key_type = FieldType::kBytes;
    std::vector<std::string> static_fields;  ///< Those whose values tasks got from the driver.
    std::string for_tasks;                   ///< JSON that only tasks read.
    QUERN_FIELDS(jar, class_path, text_format, writes_lines, sorts_in_jvm, sorts_by_comparator,
                 has_combiner, key_type, static_fields, for_tasks)
  };

  /// The user's classes by role, such as "mapper", in a form that only their kind of job knows.
  using Classes = std::map<std::string, std::string, std::less<>>;
  /// Settings that hold for a part of the job, in place of the job's own.
  using Overrides = std::map<std::string, std::string, std::less<>>;

  /// One of several inputs, with its own paths, format and mapper.
  struct Input {
    Overrides settings;  ///< Until gather_inputs moves them.
    Classes classes;
    InputSpec input;
    std::uint64_t splits = 0;  ///< How many it has. They follow those of the inputs before it.
    QUERN_FIELDS(classes, input, splits)
  };
  /// A folder of the output that tasks write to by its name.
  struct NamedOutput {
    std::string name;
    Overrides settings;
    std::string user_class;  ///< Its types, in the form of `classes`.
    RecordTypes types;       ///< As its format gets them.
    PartTypes parts;
    QUERN_FIELDS(name, settings, user_class, types, parts)
  };

  Classes classes;
  InputSpec input;
  std::vector<Input> inputs;  ///< All of them, in a job that has several; otherwise none.
  std::vector<NamedOutput> named_outputs;
  std::optional<Rows> rows;      ///< Numbers in place of input files.
  std::optional<Window> window;  ///< Which of its split's records a map gets, in a bisection.
  std::optional<KeyWindow> key_window;
  bool has_piped_input = false;  ///< Its copy is deleted, so no task can be replayed.
  bool descending = false;
  std::uint32_t group_parts = 0;  ///< How many of a key's parts make a group; 0 for all.
  /// Set if `-groupby` or `-sortby` made the job's order: the `-k` options of a group, if any.
  std::optional<std::string> group_fields;
  bool total_order = false;
  std::uint32_t sample_ranges = 0;  ///< In a total order's sampling job: how many to find.
  std::optional<std::vector<std::string>> cut_points;  ///< Where each range but the first starts.
  PartTypes output_parts;
  std::vector<std::string> command_variables;  ///< Each `NAME=VALUE` of `-cmdenv`.
  std::string launch_folder;                   ///< Empty on a cluster.
  std::optional<Java> java;
  QUERN_FIELDS(classes, input, rows, window, key_window, has_piped_input, descending, group_parts,
               total_order, sample_ranges, cut_points, output_parts, command_variables,
               launch_folder, java, inputs, named_outputs, group_fields)
};

/// All that a process needs in order to run any task of a job. A front door fills in `settings`,
/// `spec` and `executable`, and planning fills in the rest.
struct JobPlan {
  Configuration settings;
  JobSpec spec;
  /// The program that holds the user's code, which must not run in the driver. Empty if none does.
  std::string executable;

  std::string id;           ///< Also in `settings`. A cluster gives the job another.
  JobSplits maps;           ///< In task order. A container gets its own split apart from the plan.
  bool has_stages = false;  ///< Whether plan_stages has filled in what follows.
  std::uint64_t input_bytes = 0;
  std::uint32_t reducers = 0;
  StageTraits mapper;
  std::optional<StageTraits> combiner;
  StageTraits reducer;
  Aggregation aggregation;
  /// What a task of each phase needs for its reader and writer.
  std::size_t map_codec_memory = 0;
  std::size_t reduce_codec_memory = 0;
  std::uint64_t most_skipped = 0;  ///< How many bad records the job may go on without.
  Path work_folder;                ///< See Committer. Empty if the engine makes no output folder.

  // Only the client knows these.
  bool background = false;     ///< Whether it leaves once a cluster has the job.
  bool prints_output = false;  ///< Whether the output folder stands in for standard output.

  [[nodiscard]] bool maps_start_commands() const {
    return !mapper.command.empty() || (combiner && !combiner->command.empty());
  }
  QUERN_FIELDS(settings, spec, executable, id, has_stages, input_bytes, reducers, mapper, combiner,
               reducer, aggregation, map_codec_memory, reduce_codec_memory, most_skipped,
               work_folder)
};

}  // namespace quern
