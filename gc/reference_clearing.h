#pragma once

#include <cstdint>

namespace weft {

// Which references collections clear. The last two are for a replay, in which no clock may decide that. Both let a
// collection that is short of memory clear all that it can.
enum class ReferenceClearing : uint8_t { kAsUsual, kAllButSoft, kOnlyInNeed };

// Changed only between collections, and with no concurrent collector.
inline constinit ReferenceClearing reference_clearing = ReferenceClearing::kAsUsual;

}  // namespace weft
