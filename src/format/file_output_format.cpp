#include "format/file_output_format.hpp"

#include "config/keys/format.hpp"
#include "config/keys/job.hpp"

namespace quern {

FileOutputFormat::FileOutputFormat(const OutputChoices& choices)
    : conf_(choices.conf),
      types_(choices.types),
      file_systems_(choices.file_systems),
      options_{keys::kSyncOutput.get(conf_) ? Durability::kSyncedLater : Durability::kBuffered,
               choices.lazy} {
  if (!keys::kCompressOutput.get(conf_)) return;
  codec_ = &codec_named(keys::kOutputCodec.get(conf_));
  // A wrong level, or a missing library, should stop the job before it starts.
  encoder_memory_ = codec_->make_encoder(conf_)->memory();
}

std::unique_ptr<Encoder> FileOutputFormat::make_encoder() const {
  return codec_ != nullptr ? codec_->make_encoder(conf_) : nullptr;
}

OutputFile FileOutputFormat::file_at(const Path& path, std::unique_ptr<Encoder> encoder) const {
  return {file_systems_.of(path), path, options_, std::move(encoder)};
}

OutputFile FileOutputFormat::encoded_file(const Path& folder, const std::string& name) const {
  const std::string_view suffix = codec_ != nullptr ? codec_->suffix : "";
  return file_at(folder / (name + std::string(suffix)), make_encoder());
}

}  // namespace quern
