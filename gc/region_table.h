#pragma once

#include <algorithm>
#include <memory>

#include "gc/encoding.h"
#include "gc/regions.h"
#include "memory_model/access_mode.h"

namespace weft {

// One T, at first zero, for each region. It is indexed from the encoding's base, so that null has an entry and needs no
// test. Relaxed: pauses and handshakes order the changes that matter.
template <typename T>
class RegionTable {
 public:
  explicit RegionTable(const Regions& regions)
      : shift_(regions.shift() - kReferenceShift),
        storage_(std::make_shared<T[]>(index_of(regions.memory().data()) + regions.capacity())) {}

  static NarrowRef narrow(const void* address) { return encode(static_cast<Ref>(const_cast<void*>(address))); }
  uint32_t index_of(NarrowRef object) const { return static_cast<uint32_t>(object) >> shift_; }
  uint32_t index_of(const void* address) const {
    return static_cast<uint32_t>(heap_offset(address) >> kReferenceShift >> shift_);
  }

  const T* entries() const { return storage_.get(); }
  T at(uint32_t index) const { return load<AccessMode::kPlain>(&storage_[index]); }
  T of(NarrowRef object) const { return at(index_of(object)); }
  T of(const void* address) const { return at(index_of(address)); }
  void set(const void* address, T value) { store<AccessMode::kPlain>(&storage_[index_of(address)], value); }
  T exchange(const void* address, T value) {
    return std::atomic_ref(storage_[index_of(address)]).exchange(value, std::memory_order_relaxed);
  }

 private:
  int shift_;
  std::shared_ptr<T[]> storage_;  // A worker keeps a copy of the table, to be one load nearer to the entries.
};

}  // namespace weft
