// The write barrier: after a reference is stored, the card of the slot's address is dirtied, before any safepoint.
#pragma once

#include "gc/encoding.h"
#include "memory_model/access_mode.h"

namespace weft {

inline constexpr int kCardShift = 9;
inline constexpr uint8_t kCleanCard = 0;
inline constexpr uint8_t kDirtyCard = 1;

// One byte for each card of the encoding range. It lies below 2 GiB, so compiled code uses it as a displacement.
inline constinit uint8_t* card_table_base = nullptr;

inline uint8_t* card_of(const void* slot) {
  return card_table_base + ((reinterpret_cast<uintptr_t>(slot) - kEncodingBase) >> kCardShift);
}

// Tests first, so that threads storing to nearby objects do not fight over a line of cards.
// Refinement cleans a card, makes every thread fence, and then reads the slots. So relaxed is enough, as long as the
// compiler keeps the test after the store.
inline void dirty_card(const void* slot) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  uint8_t* card = card_of(slot);
  if (load<AccessMode::kPlain>(card) != kDirtyCard) store<AccessMode::kPlain>(card, kDirtyCard);
}

// For every slot in [start, start + bytes); `bytes` is not zero.
inline void dirty_cards(const void* start, size_t bytes) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  uint8_t* last = card_of(static_cast<const std::byte*>(start) + bytes - 1);
  for (uint8_t* card = card_of(start); card <= last; ++card) {
    if (load<AccessMode::kPlain>(card) != kDirtyCard) store<AccessMode::kPlain>(card, kDirtyCard);
  }
}

}  // namespace weft
