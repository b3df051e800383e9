#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Whether two accesses surely touch the same bytes, as the same type.
inline bool has_same_place(const Node& a, const Node& b) {
  return a.input(0) == b.input(0) && a.input(1) == b.input(1) && a.shift == b.shift && a.value == b.value &&
         a.memory_type == b.memory_type;
}

}  // namespace weft::jit
