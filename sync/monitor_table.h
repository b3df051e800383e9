// All monitors, by the index that fits a lock word. Each thread keeps one spare, so inflating seldom takes a lock.
// The caller is attached. Nothing here reaches a safepoint.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sync/monitor.h"

namespace weft {

Monitor& monitor_at(uint32_t index);
// An idle monitor.
uint32_t take_monitor();
void give_back_monitor(uint32_t index);
// How many there have ever been, spares included.
size_t monitor_count();

}  // namespace weft
