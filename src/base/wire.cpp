#include "base/wire.hpp"

#include <bit>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace quern {
namespace {

/// The result grows as bytes arrive, so that a corrupt length cannot cause a huge allocation.
std::optional<std::string> read_exactly(const Descriptor& from, std::uint64_t count) {
  constexpr std::uint64_t kStep = 64 << 10;
  std::string bytes;
  while (bytes.size() < count) {
    const std::size_t held = bytes.size();
    bytes.resize(std::min(count, held + kStep));
    const std::size_t arrived = from.read(std::span(bytes).subspan(held));
    if (arrived == 0) return std::nullopt;
    bytes.resize(held + arrived);
  }
  return bytes;
}

}  // namespace

WireWriter& WireWriter::number(std::uint64_t value) {
  bytes_.resize(bytes_.size() + sizeof value);
  store_big_endian(value, bytes_.data() + bytes_.size() - sizeof value);
  return *this;
}

WireWriter& WireWriter::real(double value) { return number(std::bit_cast<std::uint64_t>(value)); }

WireWriter& WireWriter::text(std::string_view bytes) {
  number(bytes.size());
  bytes_ += bytes;
  return *this;
}

std::string_view WireReader::take(std::uint64_t count) {
  if (count > rest_.size()) fail("a message between Quern's processes ends early");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::uint64_t WireReader::number() {
  return load_big_endian<std::uint64_t>(take(sizeof(std::uint64_t)).data());
}

double WireReader::real() { return std::bit_cast<double>(number()); }

std::string_view WireReader::text() { return take(number()); }

void send_message(const Descriptor& to, const WireWriter& message) {
  to.write(WireWriter().text(message.bytes()).bytes());
}

std::optional<std::string> receive_message(const Descriptor& from) {
  const auto length = read_exactly(from, sizeof(std::uint64_t));
  return length ? read_exactly(from, WireReader(*length).number()) : std::nullopt;
}

}  // namespace quern
