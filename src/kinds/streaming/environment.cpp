#include "kinds/streaming/environment.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "config/checks.hpp"
#include "config/keys/s3.hpp"
#include "config/keys/streaming.hpp"

namespace quern {
namespace {

/// Linux refuses to start a program with a longer `NAME=VALUE` (MAX_ARG_STRLEN).
constexpr std::size_t kLongestVariable = (128 << 10) - 1;
/// What references may add to all the settings together, which are held expanded.
constexpr std::size_t kMostExpandedBytes = 32 << 20;

bool is_letter_or_digit(char32_t code) {
  return (code >= '0' && code <= '9') || (code >= 'a' && code <= 'z') ||
         (code >= 'A' && code <= 'Z');
}

/// Hadoop writes an underscore for each UTF-16 unit that is no ASCII letter or digit.
std::string variable_name(std::string_view key) {
  std::string name;
  while (!key.empty()) {
    const CodePoint point = first_code_point(key);
    name.append(point.code > 0xffff ? 2 : 1, is_letter_or_digit(point.code) ? key[0] : '_');
    key.remove_prefix(point.length);
  }
  return name;
}

/// For a setting that the environment cannot hold. A user's own setting can only be meant for the
/// commands, so it fails the check. A site's setting, or one that Quern reads itself, such as a
/// long list of input paths, gets a warning.
void leave_out(const Configuration& conf, std::string_view key, const std::string& what,
               std::vector<std::string>& warnings) {
  std::string problem = formatted(
      "the setting {} is left out of the tasks' environment, which cannot hold {}; ship such data "
      "with -files",
      in_quotes(key), what);
  if (DeclaredSetting::find(key) == nullptr && !conf.entries().find(key)->second.from_site) {
    return fail_check(conf, problem);
  }
  warnings.push_back(std::move(problem));
}

void add_settings(const Configuration& conf, Environment& environment,
                  std::vector<std::string>& warnings) {
  const int limit = keys::kEnvironmentValueLimit.get(conf);
  // The other half is for the inherited variables and the command's own words.
  auto room = static_cast<std::size_t>(::sysconf(_SC_ARG_MAX) / 2);
  std::vector<std::pair<std::string_view, std::string>> settings;
  std::size_t added = 0;
  for (const auto& [key, entry] : conf.entries()) {
    if (entry.value.empty() || keys::is_s3_secret(key)) continue;
    const std::size_t size = settings.emplace_back(key, conf.expand(entry.value)).second.size();
    added += size - std::min(size, entry.value.size());
    if (added > kMostExpandedBytes) {
      fail(
          "with {}, the settings' references expand past the limit of {}; ship such data with "
          "-files",
          in_quotes(key), human_bytes(kMostExpandedBytes));
    }
  }
  std::ranges::stable_sort(settings, {}, [](const auto& setting) { return setting.second.size(); });
  for (auto& [key, value] : settings) {
    const DeclaredSetting* declared = DeclaredSetting::find(key);
    const SettingScope scope = declared != nullptr ? declared->scope : SettingScope::kJob;
    if (limit >= 0) value.resize(std::min(value.size(), static_cast<std::size_t>(limit)));
    const std::size_t size = key.size() + 1 + value.size();
    const bool has_nul = value.find('\0') != std::string::npos;
    if (has_nul || size > std::min(kLongestVariable, room)) {
      leave_out(conf, key, has_nul ? "a NUL byte" : human_bytes(value.size()), warnings);
      continue;
    }
    room -= std::min(room, size + sizeof(char*) + 1);
    if (scope == SettingScope::kTask) {
      for (const std::string& old : split(declared->old_names, ' ')) {
        environment[variable_name(old)] = value;
      }
    }
    environment[variable_name(key)] = std::move(value);
  }
}

/// `$NAME` becomes that variable's value so far, as YARN has it.
std::string with_variables(std::string_view text, const Environment& environment) {
  std::string result;
  for (std::size_t dollar = 0; (dollar = text.find('$')) != std::string_view::npos;) {
    result += text.substr(0, dollar);
    text.remove_prefix(dollar + 1);
    const std::string_view name(text.begin(), std::ranges::find_if(text, [](char byte) {
                                  return byte != '_' &&
                                         !is_letter_or_digit(static_cast<char32_t>(byte));
                                }));
    const auto found = environment.find(name);
    result += name.empty() ? "$" : found != environment.end() ? found->second : "";
    if (result.size() > kLongestVariable) {
      fail("${} makes a variable of the tasks longer than the {} that Linux allows", name,
           human_bytes(kLongestVariable + 1));
    }
    text.remove_prefix(name.size());
  }
  return result.append(text);
}

}  // namespace

void add_task_variables(const Configuration& conf, bool is_map, Environment& environment) {
  const auto& setting = is_map ? keys::kMapEnvironment : keys::kReduceEnvironment;
  for (const std::string& entry :
       split(setting.find(conf).value_or(keys::kChildEnvironment.get(conf)), ',')) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string::npos) continue;
    environment[std::string(trimmed(entry.substr(0, equals)))] =
        with_variables(entry.substr(equals + 1), environment);
  }
  const std::string prefix = formatted("{}.", setting.name);
  for (auto entry = conf.entries().lower_bound(prefix);
       entry != conf.entries().end() && entry->first.starts_with(prefix); ++entry) {
    environment[entry->first.substr(prefix.size())] =
        with_variables(conf.get(entry->first), environment);
  }
}

void check_settings_fit_environment(const Configuration& conf) {
  Environment environment;
  std::vector<std::string> warnings;  // Tasks report these.
  add_settings(conf, environment, warnings);
}

Environment command_environment(TaskContext& context) {
  const Configuration& conf = context.conf();
  Environment environment = current_environment();
  environment["PWD"] = context.folder().working_folder();
  // On YARN the container has been given these already.
  const JobSpec& spec = context.spec().plan.spec;
  if (!spec.launch_folder.empty()) {
    add_task_variables(conf, context.spec().id.task.is_map(), environment);
  }
  add_settings(conf, environment, context.report.warnings);
  for (const std::string& entry : spec.command_variables) {
    const std::size_t equals = entry.find('=');
    environment[entry.substr(0, equals)] = conf.expand(entry.substr(equals + 1));
  }
  context.folder().add_search_paths(environment);
  return environment;
}

}  // namespace quern
