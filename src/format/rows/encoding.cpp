#include "format/rows/encoding.hpp"

#include <iconv.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cerrno>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "config/keys/rows.hpp"
#include "format/search.hpp"

namespace quern {
namespace {

class Iconv : public Interface {
 public:
  explicit Iconv(const std::string& encoding) : state_(::iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(state_) == -1) {
      fail("{} is {}, which is not among those that 'iconv -l' lists", keys::kRowsEncoding.name,
           in_quotes(encoding));
    }
  }
  ~Iconv() override { ::iconv_close(state_); }

  /// Converts what it can from the start of `from`, appends that to `to`, and returns errno or 0.
  /// An empty `from` flushes the converter.
  int convert(std::string_view& from, Buffer& to) {
    // One byte can stand for several characters, as in Tamil's TSCII.
    const std::span<char> room = to.room(4 * from.size() + 64);
    char* input = const_cast<char*>(from.data());
    char* output = room.data();
    std::size_t input_left = from.size();
    std::size_t output_left = room.size();
    const std::size_t result =
        ::iconv(state_, from.empty() ? nullptr : &input, &input_left, &output, &output_left);
    const int error = result == static_cast<std::size_t>(-1) ? errno : 0;
    from.remove_prefix(from.size() - input_left);
    to.advance(room.size() - output_left);
    return error;
  }

 private:
  iconv_t state_;
};

bool has_one_byte_for_each_character(const std::string& encoding) {
  Iconv converter(encoding);
  Buffer text;
  for (int code = 0; code < 256; ++code) {
    const auto byte = static_cast<char>(code);
    std::string_view from(&byte, 1);
    text.clear();
    if (converter.convert(from, text) != EILSEQ && text.empty()) return false;
  }
  return true;
}

/// Positions count decoded bytes on from the split's start.
class TranscodedStream final : public SplitStream {
 public:
  TranscodedStream(std::unique_ptr<SplitStream> source, const Path& path,
                   const std::string& encoding, bool is_splittable)
      : SplitStream(path),
        source_(std::move(source)),
        input_(source_->buffered()),
        converter_(encoding),
        is_splittable_(is_splittable),
        position_(source_->start()) {
    if (start() == 0 && input_.fill(kUtf8ByteOrderMark.size()) &&
        input_.view().starts_with(kUtf8ByteOrderMark)) {
      fail("{} line 1 starts with the byte order mark of UTF-8, but {} is {}", subject(),
           keys::kRowsEncoding.name, in_quotes(encoding));
    }
  }

  std::size_t read(std::span<char> into) override {
    while (unread_.empty() && !has_ended_) decode_block();
    const std::size_t count = unread_.copy(into.data(), into.size());
    unread_.remove_prefix(count);
    return count;
  }

  [[nodiscard]] std::uint64_t start() const override { return source_->start(); }
  [[nodiscard]] std::uint64_t end() const override { return end_; }
  [[nodiscard]] std::uint64_t bytes_read() const override { return source_->bytes_read(); }
  std::string bytes_before(std::size_t /*count*/) override { return {}; }

 private:
  [[nodiscard]] std::uint64_t likely_length() const override {
    return source_->end() - source_->start();
  }

  void decode_block() {
    constexpr std::size_t kLongestCharacter = 16;
    input_.fill(kLongestCharacter);
    has_ended_ = input_.size() == 0;
    std::string_view bytes = input_.view().substr(0, 64 << 10);
    if (input_.offset() >= source_->end()) {
      end_ = std::min(end_, position_);
    } else if (is_splittable_) {
      bytes = bytes.substr(0, source_->end() - input_.offset());
    }
    const std::size_t offered = bytes.size();
    text_.clear();
    converter_.convert(bytes, text_);
    input_.skip(offered - bytes.size());
    if (!has_ended_ && bytes.size() == offered) {
      text_.push_back('\xff');
      input_.skip(1);
    }
    unread_ = text_.view();
    position_ += unread_.size();
  }

  std::unique_ptr<SplitStream> source_;
  InputBuffer input_;
  Iconv converter_;
  bool is_splittable_;
  Buffer text_;
  std::string_view unread_;
  std::uint64_t position_;  // Of the end of `text_`.
  std::uint64_t end_ = kNoEnd;
  bool has_ended_ = false;
};

}  // namespace

std::size_t find_bad_utf8(std::string_view text) {
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    while (end - at >= 16 && ((load_as<std::uint64_t>(at) | load_as<std::uint64_t>(at + 8)) &
                              0x8080808080808080) == 0) {
      at += 16;
    }
    at = std::find_if_not(at, end, is_ascii);
    const char* const next_ascii = std::find_if(at, end, is_ascii);
    at = utf8::find_invalid(at, next_ascii);
    if (at != next_ascii) return static_cast<std::size_t>(at - text.data());
  }
  return std::string_view::npos;
}

TextEncoding::TextEncoding(const Configuration& conf)
    : name_(trimmed(keys::kRowsEncoding.get(conf))),
      is_utf8_(is_one_of(lowercase(name_), {"", "utf-8", "utf8", "utf-8-sig"})),
      is_splittable_(is_utf8_ || has_one_byte_for_each_character(name_)) {}

std::unique_ptr<SplitStream> TextEncoding::decoded(std::unique_ptr<SplitStream> stream,
                                                   const Path& path) const {
  if (is_utf8_) return stream;
  return std::make_unique<TranscodedStream>(std::move(stream), path, name_, is_splittable_);
}

}  // namespace quern
