#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

inline bool has_same_base_and_index(const Node& a, const Node& b) {
  return a.input(0) == b.input(0) && a.input(1) == b.input(1) && a.shift == b.shift;
}

// Whether two accesses surely touch different bytes of one object.
inline bool lie_side_by_side(const Node& a, const Node& b) {
  auto end_of = [](const Node& access) {
    return access.value +
           static_cast<int64_t>(access.flags & kRawReference ? sizeof(void*) : size_of(access.memory_type));
  };
  return has_same_base_and_index(a, b) && (end_of(a) <= b.value || end_of(b) <= a.value);
}

// Whether two accesses surely touch the same bytes, as the same type.
inline bool has_same_place(const Node& a, const Node& b) {
  return has_same_base_and_index(a, b) && a.value == b.value && a.memory_type == b.memory_type;
}

}  // namespace weft::jit
