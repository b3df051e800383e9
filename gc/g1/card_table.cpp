#include "gc/g1/card_table.h"

#include <algorithm>
#include <cstring>

#include "base/virtual_memory.h"
#include "gc/snapshot_barrier.h"

namespace weft::g1 {
namespace {

constexpr size_t kCardTableSize = kEncodingRange >> kCardShift;
// Short enough that the slots of a run are still cached when their tasks are performed.
constexpr ptrdiff_t kLongestDirtyRun = 8;

// Relaxed, as is every access here: other workers may be dirtying cards beyond the range being scanned.
uint8_t* find_dirty_card(uint8_t* card, uint8_t* end) {
  static_assert(kCleanCard == 0);
  constexpr size_t kStride = 4 * sizeof(uint64_t);
  auto is_clean_stride = [](const uint8_t* cards) {
    auto word = [&](int i) { return load<AccessMode::kPlain>(reinterpret_cast<const uint64_t*>(cards) + i); };
    return (word(0) | word(1) | word(2) | word(3)) == 0;
  };
  while (card < end) {
    if (reinterpret_cast<uintptr_t>(card) % kStride == 0 && is_clean_stride(card)) {
      card += kStride;
    } else if (load<AccessMode::kPlain>(card) == kCleanCard) {
      ++card;
    } else {
      return card;
    }
  }
  return end;
}

}  // namespace

CardTable::CardTable(const Regions& regions) : regions_(regions), first_blocks_(regions.memory()) {
  card_table_base = reinterpret_cast<uint8_t*>(
      reserve_memory_within(kPreferredCardTable, 0, kLowAddressLimit, kCardTableSize, Protection::kReadWrite));
  if (!card_table_base) fatal("no address space below 2 GiB is left for the card table");
  // No heap lies at address zero, so its card is free.
  snapshot_barrier_switch = card_table_base;
}

CardTable::~CardTable() { release_memory(std::exchange(card_table_base, nullptr), kCardTableSize); }

void CardTable::fill(const Region& region, uint8_t value) {
  std::memset(card_of(region.bottom), value, regions_.region_size() >> kCardShift);
}

std::span<std::byte> CardTable::take_dirty_run(std::byte* from, std::byte* top) {
  if (from >= top) return {};
  uint8_t* end = card_of(top - 1) + 1;
  uint8_t* first = find_dirty_card(card_of(from), end);
  uint8_t* card = first;
  for (; card < end && card - first < kLongestDirtyRun && load<AccessMode::kPlain>(card) != kCleanCard; ++card) {
    store<AccessMode::kPlain>(card, kCleanCard);
  }
  auto memory_of = [&](uint8_t* at) { return std::min(from + ((at - card_of(from)) << kCardShift), top); };
  return {memory_of(first), memory_of(card)};
}

}  // namespace weft::g1
