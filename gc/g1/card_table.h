// Between pauses, every slot of an old object that refers to a young one lies on a dirty card, or has been listed by
// refinement.
#pragma once

#include <span>

#include "gc/card_barrier.h"
#include "gc/filler.h"
#include "gc/regions.h"
#include "gc/side_table.h"

namespace weft::g1 {

inline constexpr size_t kCardSize = size_t{1} << kCardShift;

class CardTable {
 public:
  explicit CardTable(const Regions& regions);
  ~CardTable();

  // For a region that only the caller uses.
  void fill(const Region& region, uint8_t value);

  // Must be told of each object and filler in an old region, so that a card can be parsed from its first byte.
  void record_block(std::byte* start, std::byte* end) {
    for (uintptr_t card = align_up(reinterpret_cast<uintptr_t>(start), kCardSize);
         card < reinterpret_cast<uintptr_t>(end); card += kCardSize) {
      *first_blocks_.entry(reinterpret_cast<void*>(card)) = encode(object_at(start));
    }
  }
  void add_filler(std::byte* start, std::byte* end) {
    make_filler(start, end);
    record_block(start, end);
  }
  // The block that covers the first byte of the card of `address`, which is below the top of an old region.
  Ref first_block(const std::byte* address) const { return decode(*first_blocks_.entry(address)); }

  // Cleans the dirty cards of [from, top), and passes the memory of a few consecutive ones at a time. `from` starts a
  // card.
  template <typename Visitor>
  static void take_dirty_runs(std::byte* from, std::byte* top, Visitor&& visit) {
    for (std::span<std::byte> run; !(run = take_dirty_run(from, top)).empty(); from = run.data() + run.size())
      visit(run);
  }
  // Dirty cards are scattered, so each is a few cache misses unless it is asked for early.
  void prefetch(const std::byte* card) const {
    __builtin_prefetch(first_blocks_.entry(card));
    for (const std::byte* line = card - kCacheLineSize; line < card + kCardSize; line += kCacheLineSize)
      __builtin_prefetch(line);
  }

  // The slots in such a run, of an old or humongous region.
  template <typename Visitor>
  void for_each_slot(const Region& region, std::span<std::byte> run, Visitor&& visit) const {
    std::byte* end = run.data() + run.size();
    std::byte* block = region.humongous_head ? region.humongous_head->bottom : bytes_of(first_block(run.data()));
    for (; block < end; block = end_of_block(block)) {
      Ref object = object_at(block);
      if (!is_filler(object)) for_each_slot_within(object, *object->klass(), run.data(), end, visit);
    }
  }

 private:
  static std::span<std::byte> take_dirty_run(std::byte* from, std::byte* top);

  const Regions& regions_;
  SideTable<NarrowRef, kCardShift> first_blocks_;
};

}  // namespace weft::g1
