#include "kinds/cpp/named_outputs.hpp"

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "config/keys/format.hpp"
#include "format/output_format.hpp"
#include "kinds/cpp/class_stage.hpp"
#include "kinds/cpp/registry.hpp"
#include "task/side_outputs.hpp"

namespace quern {
namespace {

bool is_plain_name(std::string_view name) {
  const auto is_alphanumeric = [](char byte) {
    return (byte & 0x80) == 0 && std::isalnum(byte) != 0;
  };
  return !name.empty() && is_alphanumeric(name[0]) && !name.starts_with("part-") &&
         std::ranges::all_of(name, [&](char byte) {
           return is_alphanumeric(byte) || byte == '-' || byte == '_' || byte == '.';
         });
}

/// A field has a `show` only if the output's format wants it as text.
detail::RecordInfo written_types(const JobSpec::NamedOutput& named) {
  detail::RecordInfo info = class_labelled(named.user_class).output;
  Configuration format;
  for (const auto& [name, value] : named.settings) format.set(name, value);
  if (has_typed_output(format)) info.key.show = info.value.show = nullptr;
  return info;
}

}  // namespace

JobSpec::NamedOutput describe_named_output(std::string_view name, JobSpec::Overrides format,
                                           std::size_t class_number) {
  if (!is_plain_name(name)) {
    fail(
        "a named output cannot be called {}; use letters, digits, '-', '_' and '.', and start with "
        "a letter or a digit, but not with 'part-'",
        in_quotes(name));
  }
  format.emplace(keys::kOutputFormat.name, "TextOutputFormat");
  format.emplace(keys::kOutputByKey.name, "false");
  JobSpec::NamedOutput named{std::string(name), std::move(format), label_of(class_number)};
  const detail::RecordInfo info = written_types(named);
  named.types = shown_types(info, stored_types(info));
  named.parts = output_parts_of(info);
  return named;
}

NamedWriters::Writer& NamedWriters::open(std::string_view name) {
  const auto& outputs = context_.spec().plan.spec.named_outputs;
  const auto named = std::ranges::find(outputs, name, &JobSpec::NamedOutput::name);
  if (named == outputs.end()) {
    fail("the job has no named output {}; give it to Job::named_output", in_quotes(name));
  }
  Writer& writer = writers_.emplace_back();
  writer.name = named->name;
  writer.type = class_labelled(named->user_class).identity;
  if (context_.side_outputs != nullptr) {
    writer.sink.emplace(written_types(*named), context_.side_outputs->open(name));
  }
  return writer;
}

void NamedWriters::write(std::string_view name, const std::type_info& type, Record record) {
  const auto found = std::ranges::find(writers_, name, &Writer::name);
  Writer& writer = found != writers_.end() ? *found : open(name);
  if (*writer.type != type) {
    fail("the job's output {} is a {}, but a task writes to it as a {}", in_quotes(name),
         type_name(*writer.type), type_name(type));
  }
  context_.heartbeat.beat();
  if (writer.sink) writer.sink->write({&record, 1});
}

}  // namespace quern
