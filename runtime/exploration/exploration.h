// How the VM starts under -XX:ReplaySeed, -XX:ReplaySchedule or `weft explore`. See docs/explore.md.
#pragma once

#include "base/flags.h"
#include "threads/thread.h"

namespace weft {

inline bool is_exploring() { return flags.ReplaySeed >= 0 || flags.ReplaySchedule || flags.ExploreChannel >= 0; }

// Fixes what would otherwise depend on the machine, and turns off the VM's own native threads.
void set_up_exploration_options();
// For the main thread, before any Java code runs. The process then ends when the program does.
void start_exploration(Thread& self);

}  // namespace weft
