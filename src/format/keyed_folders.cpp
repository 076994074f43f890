#include "format/keyed_folders.hpp"

#include <array>
#include <map>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/utf8.hpp"
#include "record/field.hpp"

namespace quern {
namespace {

constexpr std::size_t kMostHeld = 8 << 20;
constexpr std::size_t kMostOpen = 16;

std::string escaped_name(std::string_view part) {
  if (part.empty()) return "%";
  std::string name;
  // A leading dot covers `.` and `..` as well as hidden names.
  bool escape_next = part.starts_with('.') || part.starts_with('_') || part.starts_with("part-");
  while (!part.empty()) {
    const CodePoint point = first_code_point(part);
    if (std::exchange(escape_next, false) || !point.valid || point.code < ' ' ||
        point.code == 0x7f || point.code == '%' || point.code == ':' || point.code == '\\') {
      name += formatted("%{:02X}", static_cast<unsigned char>(part[0]));
      part.remove_prefix(1);
    } else {
      name += part.substr(0, point.length);
      part.remove_prefix(point.length);
    }
  }
  return name;
}

/// Holds records back by key, so that keys may come in any order while few files are open. A key
/// whose file had to be closed goes on in another: `part-00000-00001`, and so on.
class KeyedWriter final : public RecordWriter {
 public:
  KeyedWriter(OutputFormat& files, FieldType key_type, Path folder, std::string name)
      : files_(files), key_type_(key_type), folder_(std::move(folder)), name_(std::move(name)) {}

  void write(RecordSpan records) override {
    for (const Record& record : records) {
      if (last_ == nullptr || last_->first != record.key) last_ = &folder_for(record.key);
      std::string& held = last_->second.held;
      if (held.empty()) waiting_.push_back(last_);
      std::array<char, kLongestVarint> length{};
      held.append(length.data(),
                  put_varint(static_cast<std::uint32_t>(record.value.size()), length.data()));
      held.append(record.value);
      held_bytes_ += record.value.size() + 1;
      if (held_bytes_ >= kMostHeld) write_held();
    }
  }

  void close() override {
    write_held();
    while (!open_.empty()) close_newest();
  }

  [[nodiscard]] std::uint64_t bytes_written() const override { return bytes_written_; }

 private:
  struct Folder {
    std::string held;  ///< Values, each after its length.
    std::unique_ptr<RecordWriter> writer;
  };
  using Entry = std::pair<const std::string, Folder>;

  Entry& folder_for(std::string_view key) {
    const auto found = folders_.find(key);
    return found != folders_.end() ? *found : *folders_.try_emplace(std::string(key)).first;
  }

  void write_held() {
    // At the limit, files with nothing to write are closed first. After that open_file closes the
    // newest, so that the older keys each keep a single file.
    if (open_.size() == kMostOpen) {
      std::ranges::stable_partition(open_, [](Folder* folder) { return !folder->held.empty(); });
      while (!open_.empty() && open_.back()->held.empty()) close_newest();
    }
    std::ranges::stable_partition(waiting_, [](Entry* entry) { return !!entry->second.writer; });
    for (Entry* entry : std::exchange(waiting_, {})) {
      if (!entry->second.writer) open_file(*entry);
      write_values(*entry);
    }
    held_bytes_ = 0;
  }

  void open_file(Entry& entry) {
    if (open_.size() == kMostOpen) close_newest();
    auto& [key, folder] = entry;
    Buffer text;
    append_field_text(key_type_, key, text);
    const std::string path = folder_of_key(text.view());
    const int number = files_made_[path]++;
    folder.writer =
        files_.open(folder_ / path, number == 0 ? name_ : formatted("{}-{:05}", name_, number));
    open_.push_back(&folder);
  }

  static void write_values(Entry& entry) {
    auto& [key, folder] = entry;
    const std::string held = std::exchange(folder.held, {});
    std::vector<Record> batch;
    for (const char* next = held.data(); next != held.data() + held.size();) {
      const std::size_t length = take_varint(next);
      batch.push_back({key, {next, length}});
      next += length;
      if (batch.size() == kBatchRecords) {
        folder.writer->write(batch);
        batch.clear();
      }
    }
    folder.writer->write(batch);
  }

  void close_newest() {
    const std::unique_ptr<RecordWriter> writer = std::move(open_.back()->writer);
    open_.pop_back();
    writer->close();
    bytes_written_ += writer->bytes_written();
  }

  OutputFormat& files_;
  FieldType key_type_;
  Path folder_;
  std::string name_;
  std::map<std::string, Folder, std::less<>> folders_;
  std::map<std::string, int> files_made_;  // By folder, since typed keys can share a text.
  Entry* last_ = nullptr;
  std::vector<Entry*> waiting_;
  std::vector<Folder*> open_;
  std::size_t held_bytes_ = 0;
  std::uint64_t bytes_written_ = 0;
};

class KeyedFolders final : public OutputFormat {
 public:
  KeyedFolders(std::unique_ptr<OutputFormat> files, FieldType key_type)
      : files_(std::move(files)), key_type_(key_type) {}

  std::unique_ptr<RecordWriter> open(const Path& folder, const std::string& name) override {
    return std::make_unique<KeyedWriter>(*files_, key_type_, folder, name);
  }

  [[nodiscard]] std::size_t writer_memory() const override {
    return kMostHeld + kMostOpen * files_->writer_memory();
  }

 private:
  std::unique_ptr<OutputFormat> files_;
  FieldType key_type_;
};

}  // namespace

std::string folder_of_key(std::string_view key) {
  constexpr std::size_t kLongestName = 255;
  constexpr std::size_t kLongestPath = 2048;
  std::vector<std::string> names = split(key.substr(0, kLongestPath + 1), '/');
  if (names.empty()) names.emplace_back();
  bool fits = true;
  for (std::string& name : names) {
    name = escaped_name(name);
    fits = fits && name.size() <= kLongestName;
  }
  std::string path = joined(names, "/");
  if (!fits || path.size() > kLongestPath) {
    fail("the key {} is too long to name a folder: a name may have {} bytes, and a path {}",
         in_quotes(key), kLongestName, with_commas(kLongestPath));
  }
  return path;
}

std::unique_ptr<OutputFormat> make_keyed_folders(std::unique_ptr<OutputFormat> files,
                                                 FieldType key_type) {
  return std::make_unique<KeyedFolders>(std::move(files), key_type);
}

}  // namespace quern
