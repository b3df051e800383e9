// HotSpot's -XX options that are not flags of Weft, and what becomes of each.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace weft {

enum class ForeignFate {
  kRefused,     // The run would be pointless without it, so switching it on is an error.
  kRemoved,     // HotSpot 25 ignores it too, with a warning.
  kUnanswered,  // Asks for output or a check that will not come, so switching it on draws a warning.
  kTuning,      // Tunes something that Weft has not, or decides itself. Accepted in silence.
};

struct ForeignFlagGroup {
  ForeignFate fate;
  std::string_view reason;  // What completes "Weft ..." for a refusal, or the release that removed the flags.
  // Separated by spaces. A name is followed by = if it takes a number or by : if it takes a text, and then by ! if it
  // is experimental. As one text they cost the dynamic linker nothing.
  std::string_view names;
};

struct ForeignFlag {
  enum class Value { kBoolean, kNumber, kText };

  std::string_view name;
  Value value;
  bool is_experimental;
  const ForeignFlagGroup* group;
};

std::span<const ForeignFlagGroup> foreign_flag_groups();
std::vector<ForeignFlag> foreign_flags();
std::optional<ForeignFlag> find_foreign_flag(std::string_view name);

}  // namespace weft
