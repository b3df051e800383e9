// What this process may use, after affinity masks, cgroup limits and flags.
#pragma once

#include <cstddef>

namespace weft {

int available_processors();
size_t available_memory();
// Whether a cgroup limits either.
bool is_containerized();

}  // namespace weft
