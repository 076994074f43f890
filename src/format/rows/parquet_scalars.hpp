#pragma once

#include <cstdint>
#include <string_view>

/// Parquet's numbers, times and bytes as text. Each function returns the end of what it wrote.
namespace quern {

/// The most bytes that any of these functions writes, except `put_base64`.
inline constexpr std::size_t kLongestScalar = 96;

/// The shortest text that reads back as the same number, and never as an integer. JSON has no
/// number for NaN and the infinities, so those are in quotes.
char* put_real(double number, char* to);
char* put_real(float number, char* to);
float float_of_half(std::uint16_t bits);

/// `bytes` are 16 or 32, in two's complement and little-endian. `scale` is from 0 to 76.
char* put_decimal(std::string_view bytes, int scale, char* to);

// As in ISO 8601. Ticks are seconds with `scale` digits after the point, from 0 to 9.
char* put_date(std::int64_t days, char* to);
char* put_time(std::int64_t ticks, int scale, char* to);
char* put_timestamp(std::int64_t ticks, int scale, char* to);

char* put_uuid(std::string_view bytes, char* to);
char* put_base64(std::string_view bytes, char* to);

}  // namespace quern
