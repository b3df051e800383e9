// An execution, put in the order that is easiest to follow and then into words.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "memory_model/machine.h"

namespace weft::model {

struct Witness {
  std::vector<std::string> lines;
  size_t stale_loads = 0;
};

// `moves` have been made before, from the first state, which is `first`. Unless the execution has completed, the last
// lines say where each thread is left.
Witness explain(const Behaviours& behaviours, Machine first, std::span<const Move> moves, Ending ending);

}  // namespace weft::model
