#include <array>

#include "base/error.hpp"
#include "codec/content.hpp"
#include "config/keys/format.hpp"
#include "format/search.hpp"
#include "format/stock_inputs.hpp"
#include "format/text_checks.hpp"

namespace quern {
namespace {

struct Marks {
  std::string begin;
  std::string end;

  /// If so, only a search from the start of a file can tell which occurrences count.
  [[nodiscard]] bool can_overlap() const {
    return find_bytes(begin, end) != kNotFound || find_bytes(end, begin) != kNotFound ||
           can_run_into(begin, end) || can_run_into(end, begin) || can_run_into(begin, begin) ||
           can_run_into(end, end);
  }
};

class XmlReader final : public RecordReader {
 public:
  XmlReader(InputContext& context, TextChecks& checks, const FileRange& range, const Marks& marks)
      : stream_(context.open(range)), input_(stream_->buffered()), marks_(marks) {
    if (range.start == 0) {
      input_.fill(kLongestMagic);
      checks.check_content(range.path, input_.view());
    } else if (seek_begin() && is_inside_record(context, range.path)) {
      input_.skip(read_record());
    }
  }

  [[nodiscard]] RecordTypes types() const override { return {}; }
  [[nodiscard]] std::uint64_t bytes_read() const override { return stream_->bytes_read(); }

  RecordSpan next() override {
    if (!seek_begin()) return {};
    std::size_t count = 0;
    // Only the first record of a batch may cause reading, which would move the others.
    for (std::size_t length = read_record(); length != kNotFound; length = record_length()) {
      const std::string_view record = input_.take(length);
      records_[count++] = {record, record.substr(length)};
      if (count == kBatchRecords || !skip_to_begin_in_view()) break;
    }
    return {records_.data(), count};
  }

 private:
  /// Whether the view now starts with a begin mark that lies in the split.
  bool skip_to_begin_in_view() {
    const std::size_t found = find_bytes(input_.view(), marks_.begin);
    const std::size_t undecided = std::min(input_.size(), marks_.begin.size() - 1);
    input_.skip(found == kNotFound ? input_.size() - undecided : found);
    return found != kNotFound && input_.offset() < stream_->end();
  }

  bool seek_begin() {
    while (!skip_to_begin_in_view()) {
      if (input_.offset() >= stream_->end() || !input_.read_more()) return false;
    }
    return true;
  }

  /// Of the record that the view starts with, if it ends within the view.
  [[nodiscard]] std::size_t record_length() const {
    const std::size_t found = find_bytes(input_.view(), marks_.end, marks_.begin.size());
    return found == kNotFound ? kNotFound : found + marks_.end.size();
  }

  std::size_t read_record() {
    for (;;) {
      if (const std::size_t length = record_length(); length != kNotFound) return length;
      const bool too_long = input_.size() >= kLongestRecord;
      if (too_long || !input_.read_more()) {
        fail("{} has a record at byte {} with no {} {}", stream_->subject(), input_.offset(),
             in_quotes(marks_.end),
             too_long ? "within " + human_bytes(kLongestRecord)
                      : "after it; the file may be cut short");
      }
    }
  }

  /// Whether the begin mark that the view starts with is nested in an earlier split's record, as it
  /// is if the nearest mark before it is a begin mark too.
  bool is_inside_record(InputContext& context, const std::string& path) const {
    const auto here = open_stored_stream(context.file_systems(), {path, input_.offset(), 0});
    for (std::size_t wanted = 4096; wanted <= kLongestRecord; wanted *= 8) {
      const std::string before = here->bytes_before(wanted);
      const std::size_t begin = before.rfind(marks_.begin);
      const std::size_t end = before.rfind(marks_.end);
      if (begin != kNotFound) return end == kNotFound || end < begin;
      if (end != kNotFound || before.size() < wanted) break;
    }
    return false;
  }

  std::unique_ptr<SplitStream> stream_;
  InputBuffer input_;
  const Marks& marks_;
  std::array<Record, kBatchRecords> records_;
};

class XmlFormat final : public FileFormat {
 public:
  XmlFormat(const Configuration& conf, InputContext& context, Marks marks)
      : context_(context), checks_(conf), marks_(std::move(marks)) {}

  SplitRules prepare(const std::vector<FileStatus>& files, const Configuration& /*conf*/,
                     InputSpec& /*spec*/) override {
    return {.splittable = !marks_.can_overlap() && !any_is_compressed_and_splittable(files)};
  }

  [[nodiscard]] RecordTypes types() const override { return {}; }

  std::unique_ptr<RecordReader> open(const FileRange& range) override {
    return std::make_unique<XmlReader>(context_, checks_, range, marks_);
  }

  void check_start(const FileRange& range) override {
    if (range.start == 0) checks_.check_content_early(context_.file_systems(), range);
  }

 private:
  InputContext& context_;
  TextChecks checks_;
  Marks marks_;
};

}  // namespace

std::unique_ptr<FileFormat> make_xml_format(const Configuration& job_conf, InputContext& context) {
  Configuration conf = job_conf;
  const std::vector<std::string> words = split(context.spec().record_reader, ',');
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string& word = words[index];
    const std::size_t cut = std::min(word.find('='), word.size());
    conf.set("stream.recordreader." + word.substr(0, cut),
             word.substr(std::min(cut + 1, word.size())));
  }
  Marks marks{keys::kXmlBegin.get(conf), keys::kXmlEnd.get(conf)};
  if (marks.begin.empty() || marks.end.empty()) {
    fail(
        "XML records need both marks, as in "
        "-inputreader 'StreamXmlRecordReader,begin=<page>,end=</page>'");
  }
  if (keys::kXmlSlowMatch.get(conf)) {
    fail(
        "slowmatch=true has no native version; leave it out to have the marks matched as plain "
        "text");
  }
  return std::make_unique<XmlFormat>(conf, context, std::move(marks));
}

}  // namespace quern
