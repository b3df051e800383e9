#include "threads/handles.h"

namespace weft {

LocalHandles::~LocalHandles() {
  for (Ref* segment : segments_) delete[] segment;
}

Ref* LocalHandles::reuse_or_grow() {
  if (holes_.size() > scope_holes_start_) {
    uint32_t index = holes_.back();
    holes_.pop_back();
    return slot(index);
  }
  uint32_t segment_size = capacity_ + kFirstSegmentSize;
  WEFT_CHECK(segment_size <= INT32_MAX);
  segments_[std::countr_zero(segment_size) - kFirstSegmentShift] = new Ref[segment_size];
  capacity_ += segment_size;
  return slot(size_++);
}

uint32_t LocalHandles::index_of(const Ref* handle) const {
  for (uint32_t start = 0; start < capacity_; start = 2 * start + kFirstSegmentSize) {
    uintptr_t offset = (reinterpret_cast<uintptr_t>(handle) - reinterpret_cast<uintptr_t>(slot(start))) / sizeof(Ref);
    if (offset < start + kFirstSegmentSize) return start + static_cast<uint32_t>(offset);
  }
  return UINT32_MAX;
}

void LocalHandles::remove(Ref* handle) {
  // Removing twice must not give one hole to two users.
  if (*handle == nullptr) return;
  *handle = nullptr;
  uint32_t index = index_of(handle);
  if (index >= scope_start_ && index < size_) holes_.push_back(index);
}

// Holes lie in the order of their scopes.
void LocalHandles::forget_holes_from(uint32_t index) {
  while (!holes_.empty() && holes_.back() >= index) holes_.pop_back();
}

void LocalHandles::visit(FunctionRef<void(Ref*)> visit) {
  for (uint32_t index = 0; index < size_; index++) visit(slot(index));
}

}  // namespace weft
