#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/subcommands.hpp"
#include "config/setting.hpp"

namespace quern::cli {
namespace {

constexpr std::string_view kSettingsHelp = R"(Usage: quern settings

Prints every setting that Quern reads or gives to tasks, as Markdown tables.

Example:
  quern settings | grep separator
)";

std::string as_code(std::string_view text) {
  if (text.empty()) return "";
  return text == "\t" ? "tab" : formatted("`{}`", printable(text));
}

std::string settings_table(std::string_view title, SettingScope scope) {
  std::string table = formatted(
      "\n## {}\n\n| Setting | Type | Default | Meaning | Old name |\n|---|---|---|---|---|\n",
      title);
  for (const DeclaredSetting* setting : DeclaredSetting::all()) {
    if (setting->scope != scope) continue;
    table += formatted("| `{}` | {} | {} | {} | {} |\n", setting->name, setting->type(),
                       as_code(setting->fallback), setting->help, as_code(setting->old_names));
  }
  return table;
}

}  // namespace

int run_settings(Words words) {
  if (!words.empty()) {
    if (!asks_for_help(words)) fail_usage("'quern settings' takes no arguments");
    print(kSettingsHelp);
    return 0;
  }
  print(
      "# Settings\n\nGive a setting with `-D KEY=VALUE`, in a `-conf` file, or in the `*-site.xml` "
      "files of `HADOOP_CONF_DIR`.\nThis page is the output of `quern settings`.\n" +
      settings_table("For any job", SettingScope::kJob) +
      settings_table("For HDFS and YARN", SettingScope::kCluster) +
      settings_table("Set by Quern for each task", SettingScope::kTask));
  return 0;
}

}  // namespace quern::cli
