#include "stress/pauses/analysis/quantities.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "base/text.h"

namespace weft::pauses {

std::optional<int64_t> parse_duration(std::string_view text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {{"ns", 1},  {"us", 1e3}, {"ms", 1e6},
                                                            {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
  constexpr double kCentury = 100 * 365 * 24 * 3600e9;
  if (text == "0") return 0;
  for (auto [unit, nanos] : kUnits) {
    if (!text.ends_with(unit)) continue;
    const std::optional<double> number = parse_number<double>(text.substr(0, text.size() - unit.size()));
    if (number && *number >= 0 && *number * nanos <= kCentury) return std::llround(*number * nanos);
  }
  return std::nullopt;
}

std::string format_millis(int64_t nanos) {
  const double millis = in_millis(nanos);
  return fmt::format("{:.{}f}", millis, millis < 1 ? 3 : millis < 10 ? 2 : millis < 100 ? 1 : 0);
}

}  // namespace weft::pauses
