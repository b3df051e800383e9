#include <algorithm>

#include "threads/thread.h"

namespace weft {
namespace {

constexpr size_t kFirstLockStackCapacity = 15;

// With the null entry below them.
Ref* allocate_lock_entries(size_t capacity) {
  Ref* null_entry = new Ref[capacity + 1]();
  return null_entry + 1;
}

void free_lock_entries(Ref* base) { delete[] (base - 1); }

}  // namespace

LockStack::LockStack() {
  top = base = allocate_lock_entries(kFirstLockStackCapacity);
  end = base + kFirstLockStackCapacity;
}

LockStack::~LockStack() { free_lock_entries(base); }

void LockStack::grow() {
  size_t capacity = 2 * static_cast<size_t>(end - base) + 1;
  Ref* entries = allocate_lock_entries(capacity);
  top = std::copy(base, top, entries);
  free_lock_entries(base);
  base = entries;
  end = entries + capacity;
}

}  // namespace weft
