#pragma once

#include "gc/region_table.h"

namespace weft::g1 {

// What a region's objects can expect. Only the first three occur between pauses.
enum class Fate : uint8_t {
  kOld,         // Also null.
  kCandidate,   // Old, and waiting for a mixed pause: slots that refer to it are remembered.
  kStaysYoung,  // Between pauses, every region that is not old, even a free one.
  kCopied,
  kPinned,
  kUnreachedHumongous,
  kPromoted,  // Copied to an old region, whatever their age.
};

constexpr bool is_old(Fate fate) { return fate <= Fate::kCandidate; }

// During a trace an entry changes only by an exchange that elects the worker that scans a humongous object, or before
// the header that first leads into the region is released.
using FateTable = RegionTable<Fate>;

}  // namespace weft::g1
