// What the parts of -Xshare:dump share. The VM has one thread then, interprets, and never collects.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "objects/class.h"

namespace weft::snapshot {

void begin_dump();
[[noreturn]] void fail_dump(std::string_view reason);

// Zeroed memory in the snapshot, apart from the records that a run writes to.
void* allocate_in_image(size_t size);
template <typename T>
std::span<T> allocate_in_image(size_t length) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  return {static_cast<T*>(allocate_in_image(length * sizeof(T))), length};
}
template <typename T>
std::span<T> copy_to_image(const std::vector<T>& elements) {
  std::span<T> copy = allocate_in_image<T>(elements.size());
  std::ranges::copy(elements, copy.begin());
  return copy;
}

// A new root that the snapshot keeps.
Ref* boot_root_for(Ref object);
// Oldest first.
std::vector<Class*> boot_classes();
void for_each_boot_method(FunctionRef<void(Method&)> visit);

}  // namespace weft::snapshot
