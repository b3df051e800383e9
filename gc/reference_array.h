// Many accesses to one array of references, with no safepoint among them. It decides once whether they need any barrier
// but the card's, as only a pause can change that from no to yes.
#pragma once

#include "gc/access.h"

namespace weft {

class ReferenceArray {
 public:
  [[gnu::always_inline]] explicit ReferenceArray(Ref array) : array_(array) {
    if (!z::colors && !is_snapshot_barrier_on())
      narrow_ = address_in<NarrowRef>(array, array_base_offset(sizeof(NarrowRef)));
  }

  Ref object() const { return array_; }
  [[gnu::always_inline]] Ref get(size_t index) const {
    return narrow_ ? decode(load<kMode>(narrow_ + index)) : load_element<Ref>(array_, index);
  }
  // Unless `value` is null, report_stores() must cover the element before the next safepoint.
  [[gnu::always_inline]] void set(size_t index, Ref value) const {
    narrow_ ? store<kMode>(narrow_ + index, encode(value)) : store_element<Ref>(array_, index, value);
  }
  [[gnu::always_inline]] void report_stores(size_t first, size_t count) const {
    if (narrow_ && count != 0) dirty_cards(narrow_ + first, count * sizeof(NarrowRef));
  }

 private:
  static constexpr AccessMode kMode = reference_mode(AccessMode::kPlain);

  Ref array_;
  NarrowRef* narrow_ = nullptr;
};

}  // namespace weft
