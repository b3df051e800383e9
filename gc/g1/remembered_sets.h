// The old slots that a pause must update beyond those on dirty cards.
//
// Slots are listed exactly, because a card of an array holds 128 and most of them are of no interest. Only candidates
// for a mixed pause have a list. It is filled by one pass over the old objects, and from then on by the store barrier
// and by evacuations. Lists may repeat a slot, or name one that has since been overwritten.
//
// All of this is for pauses, and for the background thread between them.
#pragma once

#include <vector>

#include "gc/g1/fates.h"
#include "gc/thread_state.h"

namespace weft::g1 {

struct Candidate {
  Region* region = nullptr;
  size_t live_bytes = 0, live_objects = 0;
  std::vector<SlotNote> slots;
};

class RememberedSets {
 public:
  RememberedSets(const Regions& regions, FateTable& fates)
      : regions_(regions), fates_(fates), by_region_(regions.capacity()) {}

  static NarrowRef* slot_of(SlotNote note) { return reinterpret_cast<NarrowRef*>(note & kSlotMask); }
  // The note of a list holds the generation of the slot's region. False once the slot's object has moved or been freed.
  bool is_current(SlotNote note) const { return regions_.containing(slot_of(note)).generation == note >> kSlotBits; }
  SlotNote note_for(const NarrowRef* slot) const {
    return reinterpret_cast<uintptr_t>(slot) | SlotNote{regions_.containing(slot).generation} << kSlotBits;
  }
  // Whether a slot that holds `value` belongs in a list. Thread-safe.
  bool needs_note(const NarrowRef* slot, NarrowRef value) const {
    return fates_.of(value) == Fate::kCandidate && is_old(fates_.of(slot)) &&
           fates_.index_of(value) != fates_.index_of(FateTable::narrow(slot));
  }

  // In the order in which they are to be evacuated.
  void add_candidate(Region& region, size_t live_bytes);
  bool is_candidate(const Region& region) const { return candidate_for(region).region; }
  Candidate& candidate_for(const Region& region) { return by_region_[regions_.index_of(region.bottom)]; }
  const Candidate& candidate_for(const Region& region) const { return by_region_[regions_.index_of(region.bottom)]; }
  // Null if none is left.
  Candidate* next_candidate();
  Candidate take(Candidate& candidate);

  // Lists the slot if what it holds now needs that.
  void remember(const NarrowRef* slot) {
    NarrowRef value = load<AccessMode::kPlain>(slot);
    if (needs_note(slot, value)) add(slot, value);
  }
  // In a pause, when the stores that the barrier has announced are done.
  void take_stored_slots();
  void clear();

  // Slots that referred to young objects when their cards were refined.
  std::vector<SlotNote> young_slots;
  // The candidates' lists are whole.
  bool is_complete = false;

 private:
  static constexpr int kSlotBits = 48;
  static constexpr SlotNote kSlotMask = (SlotNote{1} << kSlotBits) - 1;

  void add(const NarrowRef* slot, NarrowRef value);

  const Regions& regions_;
  FateTable& fates_;
  std::vector<Candidate> by_region_;
  std::vector<Candidate*> order_;
  size_t next_ = 0;
  size_t slot_count_ = 0;
};

}  // namespace weft::g1
