// Durations as people and logs write them. Elsewhere they are nanoseconds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft::pauses {

inline double in_seconds(int64_t nanos) { return static_cast<double>(nanos) / 1e9; }
inline double in_millis(int64_t nanos) { return static_cast<double>(nanos) / 1e6; }

// As in "1.5ms", with one of ns, us, ms, s, m and h, or else "0". Nothing if it is negative or over a century.
std::optional<int64_t> parse_duration(std::string_view text);

// Milliseconds without the unit, to about three digits.
std::string format_millis(int64_t nanos);

}  // namespace weft::pauses
