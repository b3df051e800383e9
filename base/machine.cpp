#include "base/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/cgroup.h"
#include "base/flags.h"
#include "base/units.h"

namespace weft {
namespace {

const CgroupLimits& container_limits() {
  static const CgroupLimits kLimits = flags.UseContainerSupport ? read_cgroup_limits() : CgroupLimits();
  return kLimits;
}

size_t processors_in_affinity_mask() {
  cpu_set_t mask[8];  // Linux has at most 8192 processors.
  if (sched_getaffinity(getpid(), sizeof mask, mask) != 0) return sysconf(_SC_NPROCESSORS_ONLN);
  return CPU_COUNT_S(sizeof mask, mask);
}

}  // namespace

int available_processors() {
  if (flags.ActiveProcessorCount > 0) return static_cast<int>(flags.ActiveProcessorCount);
  return static_cast<int>(std::min(processors_in_affinity_mask(), container_limits().processors.value_or(INT_MAX)));
}

size_t available_memory() {
  if (flags.MaxRAM != 0) return flags.MaxRAM;
  const size_t physical = sysconf(_SC_PHYS_PAGES) * kPageSize;
  return std::min(physical, container_limits().memory.value_or(physical));
}

bool is_containerized() { return container_limits().memory || container_limits().processors; }

}  // namespace weft
