#include "kinds/streaming/streaming_options.hpp"

#include <filesystem>
#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "config/checks.hpp"
#include "config/keys/all.hpp"
#include "config/options.hpp"
#include "format/input_format.hpp"
#include "fs/path.hpp"
#include "kinds/streaming/field_sort.hpp"
#include "task/several_inputs.hpp"

namespace quern {
namespace {

using Takes = Option::Takes;

/// The order in which options take effect, whatever their order on the command line.
enum Strength { kConfFile = Option::kConfFileStrength, kJobConf = 1, kNamed };

class StreamingOptions {
 public:
  explicit StreamingOptions(JobPlan& plan) : plan_(plan), conf_(plan.settings), spec_(plan.spec) {}

  std::vector<Option> table() {
    std::vector<Option> options = stage_options();
    for (auto more : {order_options(), format_options(), task_options(), generic_options(conf_),
                      old_options()}) {
      options.insert(options.end(), more.begin(), more.end());
    }
    return options;
  }

  [[nodiscard]] bool wants_help() const { return wants_help_; }

  void finish() {
    finish_inputs();
    if (!has_output_) fail_usage("-output is required: it names a folder for the job to make");
    for (const auto* setting :
         {&keys::kMapCommand, &keys::kCombineCommand, &keys::kReduceCommand}) {
      const std::optional<std::string> command(conf_.get_raw(setting->name));
      if (command) setting->set(conf_, with_shipped_name(*command));
      // An unset variable of the shell gives an empty command, which Hadoop takes for none.
      if (command == "" && setting != &keys::kMapCommand) conf_.unset(setting->name);
    }
    if (conf_.get_raw(keys::kReduceCommand.name) == "NONE") {
      conf_.unset(keys::kReduceCommand.name);
      keys::kReducers.set(conf_, 0);
    }
    if (!keys::kJobName.is_set(conf_)) keys::kJobName.set(conf_, "streamjob");
    field_sort_.apply_to(plan_);
  }

  void finish_with_only_input(const std::vector<std::string>& more_paths) {
    inputs_.insert(inputs_.end(), more_paths.begin(), more_paths.end());
    conf_.unset(keys::kInputPaths.name);
    if (!inputs_.empty() || !spec_.inputs.empty()) finish_inputs();
  }

 private:
  void finish_inputs() {
    if (inputs_.empty() && spec_.inputs.empty()) {
      fail_usage("-input is required; 'quern streaming --help' shows examples");
    }
    if (inputs_.empty() && given_.contains("mapper")) {
      fail_check(conf_,
                 "-mapper is for the paths of -input, and there are none; add -input, or leave "
                 "-mapper out");
    }
    conf_.unset(keys::kInputPaths.name);
    if (!inputs_.empty()) keys::kInputPaths.set(conf_, joined(inputs_, ","));
    for (JobSpec::Input& input : spec_.inputs) {
      std::string& command = input.settings.find(keys::kMapCommand.name)->second;
      command = with_shipped_name(command);
    }
    gather_inputs(plan_);
  }

  void add_input_with_mapper(const std::string& list) {
    const std::vector<std::string> words = split(list, '\0');
    if (words.size() < 2 || words.size() > 3 ||
        (words.size() == 3 && !is_native_input_format(words[2]))) {
      fail_usage(
          "-inputmapper needs PATHS, a COMMAND and at most one of Quern's input formats, not {}; "
          "put quotes around a pattern, and around a command that has several words",
          in_quotes(joined(words, " ")));
    }
    JobSpec::Overrides& settings = spec_.inputs.emplace_back().settings;
    settings.emplace(keys::kInputPaths.name, words[0]);
    settings.emplace(keys::kMapCommand.name, words[1]);
    if (words.size() == 3) settings.emplace(keys::kInputFormat.name, words[2]);
  }

  /// Fails the check for an option that has been given with another value. Hadoop keeps the first.
  bool is_first(std::string_view name, const std::string& value) {
    const auto [first, is_new] = given_.try_emplace(name, value);
    if (first->second != value) {
      fail_check(conf_, formatted("-{} is given twice, as {} and as {}, and the second would be "
                                  "ignored. A job has one; leave the other out",
                                  name, in_quotes(first->second), in_quotes(value)));
    }
    return is_new;
  }

  Option sets(std::string_view name, std::string_view value_name, std::string_view help,
              const DeclaredSetting& setting) {
    auto apply = [this, name, &setting](const std::string& value) {
      if (!is_first(name, value)) return;
      conf_.set(setting.name, value);
      has_output_ = has_output_ || &setting == &keys::kOutputPath;
    };
    return {name, value_name, help, apply, Takes::kOneWord, kNamed};
  }

  static Option ignored(std::string_view name, Takes takes, std::string_view why) {
    return {
        name, "", "",
        [name, why](const std::string&) { warn(formatted("-{} has no effect: {}", name, why)); },
        takes};
  }

  std::vector<Option> stage_options() {
    return {
        {"input", "PATH...", "Files, folders, patterns or pipes to read; - for standard input.",
         [this](const std::string& path) { inputs_.push_back(path); }, Takes::kManyWords},
        {"inputmapper", "PATHS COMMAND [FORMAT]",
         "An input with a mapper of its own. May be repeated.",
         [this](const std::string& list) { add_input_with_mapper(list); }, Takes::kWordList},
        sets("output", "FOLDER", "The folder to make for the result; - for standard output.",
             keys::kOutputPath),
        sets("mapper", "COMMAND", "Reads lines, and writes KEY<tab>VALUE lines.",
             keys::kMapCommand),
        sets("combiner", "COMMAND", "Reduces some of one mapper's output.", keys::kCombineCommand),
        sets("reducer", "COMMAND", "Reads those lines sorted by key. NONE for a map-only job.",
             keys::kReduceCommand),
        sets("numReduceTasks", "N", "How many reducers and part files; 0 for a map-only job.",
             keys::kReducers),
    };
  }

  std::vector<Option> order_options() {
    const auto adds_to = [](std::vector<std::string>& list) {
      return [&list](const std::string& fields) { list.push_back(fields); };
    };
    return {
        {"groupby", "FIELDS...",
         "Lines that agree in these reach one reducer together. As for sort -k.",
         adds_to(field_sort_.group_by), Takes::kManyWords},
        {"sortby", "FIELDS...", "The order within a group, such as 2nr.",
         adds_to(field_sort_.sort_by), Takes::kManyWords},
        {"totalorder", "", "Sort across the part files too.",
         [this](const std::string&) { spec_.total_order = true; }, Takes::kNothing},
        sets("partitioner", "CLASS",
             "Such as org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner.", keys::kPartitioner),
    };
  }

  std::vector<Option> format_options() {
    return {
        sets("inputformat", "CLASS", "Such as KeyValueTextInputFormat, csv or parquet.",
             keys::kInputFormat),
        sets("outputformat", "CLASS", "Such as SequenceFileOutputFormat; lines adds no tab.",
             keys::kOutputFormat),
        {"inputreader", "SPEC", "StreamXmlRecordReader,begin=<a>,end=</a>",
         [this](const std::string& reader) {
           if (is_first("inputreader", reader)) spec_.input.record_reader = reader;
         }},
        {"io", "PROTOCOL", "How commands are spoken to: text, typedbytes or rawbytes.",
         [this](const std::string& protocol) {
           if (!is_first("io", protocol)) return;
           for (const auto* setting : {&keys::kMapInputProtocol, &keys::kMapOutputProtocol,
                                       &keys::kReduceInputProtocol, &keys::kReduceOutputProtocol}) {
             setting->set(conf_, protocol);
           }
         },
         Takes::kOneWord, kNamed},
        {"lazyOutput", "", "Make no empty part files.",
         [this](const std::string&) { keys::kLazyOutput.set(conf_, true); }, Takes::kNothing,
         kNamed},
    };
  }

  std::vector<Option> task_options() {
    return {
        {"cmdenv", "NAME=VALUE", "Set a variable for the commands.",
         [this](const std::string& variable) {
           if (variable.find('=') == std::string::npos || variable.starts_with('=')) {
             fail_usage("-cmdenv needs NAME=VALUE, not {}", in_quotes(variable));
           }
           spec_.command_variables.push_back(variable);
         }},
        {"background", "", "Submit the job to YARN, and do not wait for it.",
         [this](const std::string&) { plan_.background = true; }, Takes::kNothing},
        {"file", "PATH...", "An old way to say -files.",
         [this](const std::string& path) {
           shipped_.push_back(path);
           keys::kOptionFiles.append(conf_, path);
         },
         Takes::kManyWords, kNamed},
    };
  }

  std::vector<Option> old_options() {
    const auto appends = [this](const Setting<std::string>& setting) {
      return [this, &setting](const std::string& uri) { setting.append(conf_, uri); };
    };
    const auto help = [this](const std::string&) { wants_help_ = true; };
    const auto nothing = [](const std::string&) {};
    return {
        {"jobconf", "KEY=VALUE", "An old way to say -D.",
         [this](const std::string& text) { define_setting(conf_, "-jobconf", text); },
         Takes::kOneWord, kJobConf},
        {"cacheFile", "URI#NAME", "An old way to add a file that is already on HDFS.",
         appends(keys::kCacheFiles), Takes::kManyWords, kNamed},
        {"cacheArchive", "URI#NAME", "The same for an archive.", appends(keys::kCacheArchives),
         Takes::kManyWords, kNamed},
        {"dfs", "", "",
         [this](const std::string& uri) { keys::kDefaultFileSystem.set(conf_, uri); },
         Takes::kOneWord, kNamed},
        {"additionalconfspec", "", "", [this](const std::string& path) { conf_.load(path); },
         Takes::kOneWord, kConfFile},
        ignored("mapdebug", Takes::kOneWord, "'quern replay' runs a failed task again"),
        ignored("reducedebug", Takes::kOneWord, "'quern replay' runs a failed task again"),
        {"verbose", "", "", nothing, Takes::kNothing},
        {"debug", "", "", nothing, Takes::kNothing},
        {"help", "", "", help, Takes::kNothing},
        {"h", "", "", help, Takes::kNothing},
        {"info", "", "", help, Takes::kNothing},
    };
  }

  /// A program shipped with -file lies in the task's folder under its base name.
  [[nodiscard]] std::string with_shipped_name(const std::string& command) const {
    const std::string program = command.substr(0, command.find(' '));
    for (const std::string& path : shipped_) {
      std::error_code missing;
      if (std::filesystem::equivalent(program, path, missing)) {
        return Path(path).name() + command.substr(program.size());
      }
    }
    return command;
  }

  JobPlan& plan_;
  Configuration& conf_;
  JobSpec& spec_;
  std::vector<std::string> inputs_;
  std::vector<std::string> shipped_;
  FieldSort field_sort_;
  std::map<std::string_view, std::string> given_;
  bool has_output_ = false;
  bool wants_help_ = false;
};

}  // namespace

std::optional<JobPlan> parse_streaming_options(std::span<const std::string> words,
                                               std::vector<Option> more) {
  JobPlan plan{Configuration::from_site_files()};
  StreamingOptions options(plan);
  for (Option& option : options.table()) more.push_back(std::move(option));
  const auto stray = parse_options(words, more, UnknownOptions::kRefuse);
  if (options.wants_help()) return std::nullopt;
  if (!stray.empty()) {
    fail_usage("{} belongs to no option; put quotes around a command that has several words",
               in_quotes(stray[0]));
  }
  options.finish();
  return plan;
}

void parse_streaming_input(std::span<const std::string> words, std::vector<Option> more,
                           JobPlan& plan) {
  StreamingOptions options(plan);
  for (Option& option : options.table()) more.push_back(std::move(option));
  options.finish_with_only_input(parse_options(words, more, UnknownOptions::kRefuse));
}

std::string describe_streaming_options() {
  JobPlan unused;
  return describe_options(StreamingOptions(unused).table());
}

}  // namespace quern
