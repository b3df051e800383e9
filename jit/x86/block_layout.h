#pragma once

#include "jit/regalloc/allocation.h"

namespace weft::jit {

// The order of blocks in the machine code: cold ones last, a loop's test at its bottom, and none that only jumps.
struct BlockLayout {
  BlockLayout(const Graph& graph, const Allocation& allocation);

  std::vector<const Block*> order;
  std::vector<const Block*> destinations;  // By block index: where a jump to it really goes.
  std::vector<bool> is_aligned;            // By block index: it is the top of an innermost loop.
};

}  // namespace weft::jit
