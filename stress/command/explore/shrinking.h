#pragma once

#include "stress/command/explore/explored_vm.h"

namespace weft::command {

// Drops choices from a failed run's schedule for as long as it fails in the same way, or until some seconds have
// passed.
ExploredRun shrink(ExploredVm& vm, ExploredRun failed);
size_t count_choices(const std::string& schedule);

}  // namespace weft::command
