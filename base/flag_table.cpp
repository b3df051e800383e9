#include "base/flag_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace weft {
namespace {

constexpr Flags kDefaultFlags;

#define WEFT_DESCRIBE_FLAG(type, flag, initial, meaning, ...) \
  {.name = #flag, .description = meaning, .member = &Flags::flag, __VA_ARGS__},
constexpr FlagInfo kFlagTable[] = {WEFT_FLAGS(WEFT_DESCRIBE_FLAG)};
#undef WEFT_DESCRIBE_FLAG

template <typename T>
std::optional<T> parse_flag_number(std::string_view text) {
  if constexpr (std::is_same_v<T, double>) {
    return parse_number<double>(text);
  } else {
    const bool negative = std::is_signed_v<T> && consume_prefix(text, "-");
    const std::optional<size_t> magnitude = parse_size(text);
    if (!magnitude) return std::nullopt;
    // Scripts write "no limit" as the largest unsigned number.
    const auto value = static_cast<int64_t>(std::min<size_t>(*magnitude, INT64_MAX));
    return static_cast<T>(negative ? -value : value);
  }
}

}  // namespace

std::string_view FlagInfo::type() const {
  constexpr std::string_view kNames[] = {"bool", "intx", "size_t", "double", "ccstr"};
  return kNames[member.index()];
}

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

bool FlagInfo::assign(Flags& values, const char* text, std::string& range_error) const {
  return std::visit(
      [&]<typename T>(T Flags::* field) {
        if constexpr (std::is_same_v<T, bool>) {
          values.*field = std::string_view(text) == "true";
        } else if constexpr (std::is_pointer_v<T>) {
          values.*field = *text ? text : nullptr;
        } else {
          const std::optional<T> value = parse_flag_number<T>(text);
          if (!value) return false;
          const bool in_range = *value >= static_cast<T>(least) && *value <= static_cast<T>(most);
          if (!in_range && *value != kDefaultFlags.*field) {
            range_error =
                fmt::format("{} {}={} is outside the allowed range [ {} ... {} ]", type(), name, *value, least, most);
            return false;
          }
          values.*field = *value;
        }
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
