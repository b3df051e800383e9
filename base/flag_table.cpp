#include "base/flag_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <forward_list>
#include <optional>
#include <vector>

#include "base/text.h"

namespace weft {
namespace {

constexpr Flags kDefaultFlags;

#define WEFT_DESCRIBE_FLAG(type, name, initial, description) {#name, #type, description, &Flags::name},
constexpr FlagInfo kFlagTable[] = {WEFT_FLAGS(WEFT_DESCRIBE_FLAG)};
#undef WEFT_DESCRIBE_FLAG

struct FlagRange {
  std::string_view name;
  int64_t lowest, highest;
};

// Any other number may be anything from 0, or from its default if that is negative.
constexpr FlagRange kFlagRanges[] = {
    {"ActiveProcessorCount", -1, 8192},   {"MaxRAMPercentage", 0, 100},
    {"InitialRAMPercentage", 0, 100},     {"TieredStopAtLevel", 0, 4},
    {"ParallelGCThreads", 0, 1024},       {"MaxTenuringThreshold", 0, 16},
    {"ThreadStackSize", 0, 1 << 20},      {"MaxJavaStackTraceDepth", 0, INT_MAX / 2},
    {"CompileThreshold", 0, INT_MAX / 2}, {"ReservedCodeCacheSize", 1 << 20, int64_t{2} << 30},
    {"HeapDumpGzipLevel", 0, 9},
};

FlagRange range_of_flag(std::string_view name, int64_t initial) {
  for (const FlagRange& range : kFlagRanges) {
    if (range.name == name) return range;
  }
  return {name, std::min<int64_t>(initial, 0), INT64_MAX};
}

template <typename T>
std::optional<T> parse_flag_value(std::string_view text) {
  if constexpr (std::is_same_v<T, bool>) {
    return text == "true";
  } else if constexpr (std::is_same_v<T, const char*>) {
    static auto& kept = *new std::forward_list<std::string>;  // Threads read flags while the process exits.
    return kept.emplace_front(text).c_str();
  } else if constexpr (std::is_same_v<T, double>) {
    return parse_number<double>(text);
  } else {
    const bool negative = std::is_signed_v<T> && consume_prefix(text, "-");
    const std::optional<size_t> magnitude = parse_size(text);
    if (!magnitude || *magnitude > INT64_MAX) return std::nullopt;
    return static_cast<T>(negative ? -*magnitude : *magnitude);
  }
}

}  // namespace

std::string FlagInfo::value_in(const Flags& values) const {
  return std::visit(
      [&]<typename T>(T Flags::* field) -> std::string {
        if constexpr (std::is_pointer_v<T>) {
          if (!(values.*field)) return "";
        }
        return fmt::format("{}", values.*field);
      },
      member);
}

bool FlagInfo::assign(Flags& values, std::string_view text, std::string& range_error) const {
  return std::visit(
      [&]<typename T>(T Flags::* field) {
        const std::optional<T> value = parse_flag_value<T>(text);
        if (!value) return false;
        if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
          const FlagRange range = range_of_flag(name, static_cast<int64_t>(kDefaultFlags.*field));
          const bool in_range = *value >= static_cast<T>(range.lowest) && *value <= static_cast<T>(range.highest);
          if (!in_range) {
            range_error = fmt::format("{} {}={} is outside the allowed range [ {} ... {} ]", type, name, *value,
                                      range.lowest, range.highest);
            return false;
          }
        }
        values.*field = *value;
        return true;
      },
      member);
}

std::span<const FlagInfo> all_flags() { return kFlagTable; }

const FlagInfo* find_flag(std::string_view name) {
  for (const FlagInfo& flag : kFlagTable) {
    if (flag.name == name) return &flag;
  }
  return nullptr;
}

std::string describe_all_flags(const Flags& values) {
  std::vector<FlagInfo> sorted(std::begin(kFlagTable), std::end(kFlagTable));
  std::sort(sorted.begin(), sorted.end(), [](const FlagInfo& a, const FlagInfo& b) { return a.name < b.name; });
  std::string text = "[Global flags]\n";
  for (const FlagInfo& flag : sorted) {
    text += fmt::format("{:>11} {:<40} = {:<12} {}\n", flag.type, flag.name, flag.value_in(values), flag.description);
  }
  return text;
}

std::string describe_changed_flags(const Flags& values) {
  std::string text;
  for (const FlagInfo& flag : kFlagTable) {
    const std::string value = flag.value_in(values);
    if (value == flag.value_in(kDefaultFlags)) continue;
    if (!text.empty()) text += ' ';
    text += flag.is_boolean() ? fmt::format("-XX:{}{}", value == "true" ? '+' : '-', flag.name)
                              : fmt::format("-XX:{}={}", flag.name, value);
  }
  return text;
}

}  // namespace weft
