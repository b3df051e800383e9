#include "runtime/exploration/exploration.h"

#include <fcntl.h>

#include <algorithm>

#include "base/units.h"
#include "runtime/exploration/explored_thread.h"
#include "runtime/launch/arguments.h"

namespace weft {

void set_up_exploration_options() {
  if (flags.ReplaySeed >= 0 && flags.ReplaySchedule)
    fail_initialization("ReplaySeed cannot be used with ReplaySchedule");
  if (flags.ReplaySchedule && !exploration::Chooser::following(flags.ReplaySchedule))
    fail_initialization("ReplaySchedule is not a schedule that weft explore has printed");
  if (flags.ExploreChannel >= 0 && fcntl(static_cast<int>(flags.ExploreChannel), F_SETFD, FD_CLOEXEC) != 0)
    fail_initialization("ExploreChannel is not an open descriptor");
  flags.ObserveActions = flags.UseSerialGC = flags.ReduceSignalUsage = flags.DisableAttachMechanism = true;
  flags.UseZGC = flags.UseParallelGC = flags.UsePerfData = flags.StartAttachListener = false;
  if (flags.ActiveProcessorCount <= 0) flags.ActiveProcessorCount = 4;
  if (flags.MaxHeapSize == 0) flags.MaxHeapSize = std::max(2 * kGiB, flags.InitialHeapSize);
  // Left to itself, the collector sizes the young generation by the clock.
  if (flags.NewSize == 0) flags.NewSize = std::min(256 * kMiB, flags.MaxHeapSize / 4);
  flags.MaxNewSize = flags.NewSize;
}

void start_exploration(Thread& self) {
  auto& run = *new exploration::Run;
  run.scheduler.add(std::make_unique<exploration::ExploredThread>(run, self, nullptr, 0));
}

}  // namespace weft
