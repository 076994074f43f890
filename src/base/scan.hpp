#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace quern {

/// Sixty-four bytes, searched at once. All of them must be readable: see Memory::kPadding.
class Window {
 public:
  static constexpr std::size_t kSize = 64;

  explicit Window(const char* bytes) : bytes_(bytes) {}

  /// Bit i is set where byte i is one of `wanted`.
  template <class... Chars>
  [[nodiscard]] std::uint64_t find(Chars... wanted) const {
    std::uint64_t mask = 0;
#pragma GCC unroll 4
    for (std::size_t offset = 0; offset < kSize; offset += sizeof(Lane)) {
      Lane lane;
      std::memcpy(&lane, bytes_ + offset, sizeof lane);
      mask |= bits_of(((lane == static_cast<signed char>(wanted)) | ...)) << offset;
    }
    return mask;
  }

  /// A mask of the first `count` bytes.
  static std::uint64_t first(std::size_t count) {
    return count >= kSize ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
  }

  using Lane = signed char __attribute__((vector_size(16)));

  /// Bit i is set where byte i of a comparison's result is.
  static std::uint64_t bits_of(Lane matches) {
#if defined(__SSE2__)
    return static_cast<std::uint64_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(matches)));
#else
    // The multiplication gathers the top bit of each of a word's bytes into its top byte.
    std::uint64_t halves[2];
    std::memcpy(halves, &matches, sizeof halves);
    const auto gathered = [](std::uint64_t half) {
      return ((half & 0x8080808080808080) * 0x0002040810204081) >> 56;
    };
    return gathered(halves[0]) | gathered(halves[1]) << 8;
#endif
  }

 private:
  const char* bytes_;
};

/// string_view::find for a byte that is likely among the first 16, which must be readable.
inline std::size_t find_early_byte(std::string_view text, char wanted) {
  Window::Lane lane;
  std::memcpy(&lane, text.data(), sizeof lane);
  const std::uint64_t matches = Window::bits_of(lane == static_cast<signed char>(wanted));
  if (matches == 0) return text.find(wanted, sizeof lane);
  const auto found = static_cast<std::size_t>(std::countr_zero(matches));
  return found < text.size() ? found : std::string_view::npos;
}

}  // namespace quern
