#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <quern/configuration.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace quern {

/// A size such as `256m`: a number with an optional k, m, g or t, in powers of 1,024.
struct ByteSize {
  std::uint64_t bytes = 0;
};

/// Entries between commas, trimmed, without the empty ones.
using StringList = std::vector<std::string>;

enum class SettingScope {
  kJob,      ///< Set by users, for any job.
  kCluster,  ///< Set by users, and read only on YARN or with HDFS.
  kTask,     ///< Set by Quern for each task. Commands see it under its old names too.
};

struct SettingInfo {
  std::string_view name;
  std::string_view fallback{};   ///< Empty where there is none, or where `help` describes it.
  std::string_view old_names{};  ///< Separated by spaces.
  std::string_view help{};
  SettingScope scope = SettingScope::kJob;
};

/// Reads the value of setting `key` by Hadoop's rules, or throws an error that quotes both.
template <class T>
T parse_setting(std::string_view key, std::string_view value);

template <>
std::string parse_setting(std::string_view key, std::string_view value);
template <>
bool parse_setting(std::string_view key, std::string_view value);
template <>
int parse_setting(std::string_view key, std::string_view value);
template <>
std::int64_t parse_setting(std::string_view key, std::string_view value);
template <>
double parse_setting(std::string_view key, std::string_view value);
template <>
ByteSize parse_setting(std::string_view key, std::string_view value);
template <>
StringList parse_setting(std::string_view key, std::string_view value);

std::int64_t parse_within(std::string_view key, std::string_view value, std::int64_t least,
                          std::int64_t most);

/// Begins a setting's declaration. It is constructed before a program's own static objects, since
/// those may use a Configuration, which needs to know the setting's old names.
#define QUERN_SETTING [[gnu::init_priority(101)]] inline const Setting

/// The declaration of a setting. Each is made once, by QUERN_SETTING in `config/keys/`.
class DeclaredSetting : public SettingInfo {
 public:
  DeclaredSetting(const DeclaredSetting&) = delete;
  DeclaredSetting& operator=(const DeclaredSetting&) = delete;

  [[nodiscard]] bool is_set(const Configuration& conf) const { return conf.contains(name); }
  /// Set for this job, and not merely by the site's files.
  [[nodiscard]] bool is_set_by_job(const Configuration& conf) const;
  [[nodiscard]] std::string_view type() const { return type_; }

  /// Every declared setting, sorted by name.
  static std::vector<const DeclaredSetting*> all();
  /// The setting with this new or old name, or null.
  static const DeclaredSetting* find(std::string_view name);

 protected:
  DeclaredSetting(const SettingInfo& info, std::string_view type) noexcept;
  ~DeclaredSetting() = default;

 private:
  std::string_view type_;
};

/// T is std::string, bool, int, std::int64_t, double, ByteSize or StringList.
template <class T>
class Setting : public DeclaredSetting {
 public:
  explicit Setting(const SettingInfo& info) noexcept : DeclaredSetting(info, type_name()) {}

  /// The value, or the default.
  [[nodiscard]] T get(const Configuration& conf) const {
    return parse_setting<T>(name, conf.get(name, fallback));
  }

  /// The value, if there is one.
  [[nodiscard]] std::optional<T> find(const Configuration& conf) const {
    return is_set(conf) ? std::optional<T>(get(conf)) : std::nullopt;
  }

  /// The value or the default, which must lie in a range.
  [[nodiscard]] T get_within(const Configuration& conf, T least,
                             T most = std::numeric_limits<T>::max()) const
    requires std::integral<T>
  {
    return static_cast<T>(parse_within(name, conf.get(name, fallback), least, most));
  }

  template <class Value>
  void set(Configuration& conf, const Value& value) const {
    conf.set(name, value);
  }

  /// Adds to a list whose entries are separated by commas.
  void append(Configuration& conf, std::string_view entries) const {
    std::string list(conf.get_raw(name).value_or(""));
    conf.set(name, list.append(list.empty() ? "" : ",").append(entries));
  }

 private:
  static constexpr std::string_view type_name() {
    if (std::same_as<T, bool>) return "boolean";
    if (std::integral<T>) return "integer";
    if (std::floating_point<T>) return "number";
    if (std::same_as<T, ByteSize>) return "size";
    return std::same_as<T, StringList> ? "list" : "text";
  }
};

}  // namespace quern
