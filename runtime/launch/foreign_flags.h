// HotSpot's -XX options that are not flags of Weft, and what becomes of each.
#pragma once

#include <span>
#include <string_view>

namespace weft {

struct ForeignFlag {
  enum class Value { kBoolean, kNumber, kText };
  enum class Fate {
    kHint,           // Tunes something that Weft has not, or decides itself. Accepted in silence.
    kIgnored,        // Asks for output that will not come, so switching it on draws a warning.
    kRefused,        // The program may depend on it, so switching it on is an error.
    kCollector,      // Selects a collector.
    kDetailedGcLog,  // Stands for -Xlog:gc*.
    kRemoved,        // HotSpot 25 ignores it too, with a warning.
  };

  std::string_view name;
  Value value;
  Fate fate;
  bool experimental = false;
};

std::span<const ForeignFlag> foreign_flags();
const ForeignFlag* find_foreign_flag(std::string_view name);

}  // namespace weft
