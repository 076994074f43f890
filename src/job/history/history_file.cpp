#include "job/history/history_file.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/utf8.hpp"
#include "config/keys/history.hpp"
#include "config/keys/job.hpp"
#include "config/keys/streaming.hpp"
#include "job/history/variables.hpp"

namespace quern {
namespace {

// Each kind of event is added only while the whole record stays below that kind's limit. Failures
// matter most, so they still fit after other attempts no longer do.
constexpr std::uint64_t kRoomForSettings = 4 << 20;
constexpr std::uint64_t kRoomForSpec = 8 << 20;
constexpr std::uint64_t kRoomForPlan = 12 << 20;
constexpr std::uint64_t kRoomForPrinted = 20 << 20;
constexpr std::uint64_t kRoomForAttempts = 28 << 20;
constexpr std::uint64_t kRoomForFailures = 31 << 20;
constexpr std::uint64_t kRoomForAll = 32 << 20;

/// A setting this short is kept even when large ones have used up their room.
constexpr std::size_t kShortSetting = 1024;
constexpr std::size_t kLongestMessage = 64 << 10;

bool is_private_variable(std::string_view name, std::string_view /*value*/) {
  return !is_harmless_variable(name);
}

/// Whether the job's author can have put anything there, and not only a number, class or path.
bool is_free_text(const DeclaredSetting* setting) {
  return setting == nullptr || setting == &keys::kJobName || setting == &keys::kMapCommand ||
         setting == &keys::kCombineCommand || setting == &keys::kReduceCommand;
}

Counters only_built_in(const Counters& counters) {
  Counters part;
  for (const Counters::Counter& each : counters) {
    if (each.is_built_in()) part.at(each.group, each.name) = each.value;
  }
  return part;
}

}  // namespace

template <class Add>
bool HistoryFile::add_within(std::uint64_t limit, const Add& add) {
  const HistoryEncoder::Mark before = encoder_.mark();
  if (encoder_.total_size() < limit) {
    add();
    if (encoder_.total_size() <= limit) return true;
    encoder_.undo_since(before);
  }
  is_abridged_ = true;
  return false;
}

template <class Work>
void HistoryFile::or_give_up(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    file_ = {};
    warn(formatted("this job's record is not kept: {} ({} chooses the folder)", error.what(),
                   keys::kStateFolder.name));
  }
}

HistoryFile::HistoryFile(const JobPlan& plan, std::int64_t started_ms) : store_(plan.settings) {
  const int most_jobs = keys::kJobsKept.get_within(plan.settings, 0);
  if (most_jobs > 0) or_give_up([&] { file_ = store_.create(plan.id); });
  if (!file_) return;
  or_give_up([&] { store_.prune(static_cast<std::size_t>(most_jobs)); });
  const Configuration& conf = plan.settings;
  JobSpec spec = plan.spec;
  add_environment(conf, spec);
  add_settings(conf);
  if (!add_within(kRoomForSpec, [&] { encoder_.add_spec(spec); })) {
    spec.cut_points.reset();  // Nothing else in it is large.
    encoder_.add_spec(spec);
  }
  const std::string name = keys::kJobName.get(conf);
  encoder_.add_start(plan.id, secrets_.mask("", scrubbed_message(name)), started_ms);
}

HistoryFile::HistoryFile(const JobPlan& plan, HistoryStore store, Descriptor file)
    : store_(std::move(store)), file_(std::move(file)) {
  // The record has these already, but the job's secrets are learnt by adding them.
  JobSpec spec = plan.spec;
  add_environment(plan.settings, spec);
  add_settings(plan.settings);
  encoder_ = HistoryEncoder(read_file(file_.name()));
  if (::ftruncate(file_.get(), static_cast<off_t>(encoder_.total_size())) != 0) {
    fail_errno("cannot write", file_.name());
  }
}

bool HistoryFile::is_withheld(std::string_view value) {
  return value.find(Secrets::kMask) != std::string_view::npos || value == kLeftOut ||
         value == kInSiteFiles;
}

bool HistoryFile::take_kill_request() const {
  return file_ && ::unlink(HistoryStore::kill_request_beside(file_.name()).c_str()) == 0;
}

void HistoryFile::add_environment(const Configuration& conf, JobSpec& spec) {
  const std::string key = store_.fingerprint_key();
  Environment of_job;
  for (const auto& [name, entry] : conf.entries()) {
    if (!entry.from_site) take_variables(name, entry.value, is_private_variable, of_job);
  }
  take_variables(spec.command_variables, is_private_variable, of_job);
  const auto withhold = [&](const std::string& name, const std::string& value, bool is_set_by_job) {
    secrets_.add_variable(name, value);
    encoder_.add_withheld_variable(name, {fingerprint_of(key, name, value), is_set_by_job});
  };
  for (const auto& [name, value] : of_job) withhold(name, value, true);
  for (const auto& [name, value] : current_environment()) {
    if (is_harmless_variable(name)) {
      encoder_.add_variable(name, value);
    } else if (of_job.contains(name)) {
      secrets_.add_variable(name, value);
    } else {
      withhold(name, value, false);
    }
  }
}

std::optional<std::string> HistoryFile::stored_value(const std::string& name,
                                                     const Configuration::Entry& entry) {
  const DeclaredSetting* setting = DeclaredSetting::find(name);
  Environment taken;
  std::optional<std::string> value = take_variables(name, entry.value, is_private_variable, taken);
  for (const auto& [variable, its_value] : taken) secrets_.add_variable(variable, its_value);
  if (value) {
    value = secrets_.mask(name, is_free_text(setting) ? secrets_.scrub(*value) : *value);
    secrets_.add_quotation(entry.value, *value);
  }
  if (entry.from_site && (setting == nullptr || value != entry.value)) {
    return std::string(kInSiteFiles);
  }
  return value;
}

void HistoryFile::add_settings(const Configuration& conf) {
  // One setting's secret can stand unnamed in another, so all are learnt before any is stored.
  for (const auto& [name, entry] : conf.entries()) {
    if (entry.value.size() <= kRoomForSettings) secrets_.mask(name, entry.value);
  }
  for (const auto& setting : conf.entries()) {
    const auto add = [&] {
      const auto value = stored_value(setting.first, setting.second);
      if (value) encoder_.add_setting(setting.first, *value);
    };
    const std::size_t size = setting.second.value.size();
    if (size < kShortSetting) {
      add();
    } else if (size > kRoomForSettings || !add_within(kRoomForSettings, add)) {
      is_abridged_ = true;
      encoder_.add_setting(setting.first, kLeftOut);
    }
  }
}

std::string HistoryFile::scrubbed_message(std::string_view message) const {
  const std::string_view start = utf8_prefix(message, kLongestMessage);
  return secrets_.scrub(formatted("{}{}", start, start.size() < message.size() ? "..." : ""));
}

Counters HistoryFile::scrubbed(const Counters& counters) const {
  Counters stored;
  for (const Counters::Counter& each : counters) {
    std::int64_t& total = each.is_built_in()
                              ? stored.at(each.group, each.name)
                              : stored.at(secrets_.scrub(each.group), secrets_.scrub(each.name));
    __builtin_add_overflow(total, each.value, &total);
  }
  return stored;
}

void HistoryFile::add_plan(const RecordedPlan& plan, std::span<const InputSplit> splits) {
  encoder_.add_plan(plan);
  for (const InputSplit& split : splits) {
    if (!add_within(kRoomForPlan, [&] { encoder_.add_split(split); })) break;
  }
}

void HistoryFile::add_side_file(const RecordedSideFile& file) {
  add_within(kRoomForPrinted, [&] { encoder_.add_side_file(file); });
}

void HistoryFile::add_progress(JobProgress progress) {
  add_within(kRoomForAttempts, [&] { encoder_.add_progress(progress); });
}

void HistoryFile::add_attempt(RecordedAttempt attempt) {
  attempt.standard_error = secrets_.scrub(attempt.standard_error);
  attempt.error = scrubbed_message(attempt.error);
  for (HeavyKey& heavy : attempt.heavy_keys) {
    const bool is_cut = heavy.key.size() == KeyCensus::kLongestKey;
    heavy.key = secrets_.scrub(is_cut ? heavy.key + "..." : heavy.key);
  }
  const bool fits_whole = add_within(kRoomForPrinted, [&] {
    attempt.counters = scrubbed(attempt.counters);
    encoder_.add_attempt(attempt);
  });
  if (fits_whole) return;
  const bool has_failed = attempt.outcome == Outcome::kFailed;
  attempt.counters = only_built_in(attempt.counters);
  if (!has_failed && !attempt.standard_error.empty()) {
    attempt.standard_error = "[left out: the job's record is full]\n";
  }
  add_within(has_failed ? kRoomForFailures : kRoomForAttempts,
             [&] { encoder_.add_attempt(attempt); });
}

void HistoryFile::flush() {
  const std::string bytes = encoder_.take();
  if (file_) or_give_up([&] { file_.write(bytes); });
}

void HistoryFile::finish(RecordedEnd end) {
  if (!file_) return;
  end.error = scrubbed_message(end.error);
  end.counters = scrubbed(end.counters);
  end.is_abridged = is_abridged_;
  if (!add_within(kRoomForAll, [&] { encoder_.add_end(end); })) {
    end.counters = only_built_in(end.counters);
    end.is_abridged = true;
    encoder_.add_end(end);
  }
  flush();
}

}  // namespace quern
