#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "objects/loader_data.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// The metadata of a class under construction. Unless it is kept it goes back to its loader, so that definitions that
// fail, or lose a race, cost nothing in the end. Allocation is a safepoint and can throw OutOfMemoryError.
class MetadataDraft {
 public:
  MetadataDraft(Thread& self, LoaderData& owner) : self_(self), owner_(owner) {}
  ~MetadataDraft() { discard(); }
  MetadataDraft(const MetadataDraft&) = delete;

  LoaderData& owner() const { return owner_; }
  void keep() { blocks_.clear(); }

  // Runs `attempt`, which allocates from the owner directly, reaches no safepoint and returns false if metaspace is
  // exhausted. It is then undone and tried again after a collection.
  Result<> record(FunctionRef<bool()> attempt);

  Result<void*> allocate(size_t size, size_t alignment = 8);
  template <typename T>
  Result<std::span<T>> allocate_array(size_t length) {
    if (length == 0) return std::span<T>();
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    return std::span(static_cast<T*>(TRY(allocate(length * sizeof(T)))), length);
  }
  template <typename T>
  Result<std::span<T>> copy(const std::vector<T>& elements) {
    std::span<T> result = TRY(allocate_array<T>(elements.size()));
    std::copy(elements.begin(), elements.end(), result.begin());
    return result;
  }

 private:
  void discard(size_t keep_first = 0);

  Thread& self_;
  LoaderData& owner_;
  LoaderData::Journal blocks_;
};

// Collects if much metadata has been made since classes were last unloaded; nothing else might for a long time.
void unload_classes_if_due(Thread& self);

}  // namespace weft
