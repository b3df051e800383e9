// The mappings that hold threads' stacks. Those of ended threads are used again, with their top pages still in place:
// mapping, faulting and unmapping would cost a short-lived thread more than all the rest. Thread-safe; no safepoint.
#pragma once

#include <cstddef>
#include <span>

namespace weft {

// Its lowest page is a guard. Empty if the kernel refuses.
std::span<std::byte> take_stack_mapping(size_t bytes);
// `user` is the kernel's id of a thread that is still on the stack and will soon end, or 0.
void give_back_stack_mapping(std::span<std::byte> mapping, int user);

// Frees the memory of a stack, but for its top, if it seems to have been used further down. The caller may be on the
// top.
void trim_stack(std::span<std::byte> stack);

}  // namespace weft
