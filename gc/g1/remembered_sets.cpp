#include "gc/g1/remembered_sets.h"

namespace weft::g1 {

void RememberedSets::add_candidate(Region& region, size_t live_bytes) {
  Candidate& candidate = candidate_for(region);
  candidate = {.region = &region, .live_bytes = live_bytes};
  order_.push_back(&candidate);
  fates_.set(region.bottom, Fate::kCandidate);
}

Candidate* RememberedSets::next_candidate() {
  while (next_ < order_.size() && !order_[next_]->region) ++next_;
  return next_ < order_.size() ? order_[next_] : nullptr;
}

Candidate RememberedSets::take(Candidate& candidate) {
  fates_.set(candidate.region->bottom, Fate::kOld);
  slot_count_ -= candidate.slots.size();
  return std::exchange(candidate, {});
}

// A region that too much refers to is given up: it would not fit a pause, or the lists would outgrow their share.
void RememberedSets::add(const NarrowRef* slot, NarrowRef value) {
  constexpr size_t kRegionBytesPerSlot = 8, kHeapBytesPerSlot = 128;
  Candidate& candidate = candidate_for(regions_.containing(decode(value)));
  candidate.slots.push_back(note_for(slot));
  if (++slot_count_ > regions_.memory().size() / kHeapBytesPerSlot ||
      candidate.slots.size() > regions_.region_size() / kRegionBytesPerSlot) {
    take(candidate);
  }
}

void RememberedSets::take_stored_slots() {
  constexpr size_t kLookAhead = 8;
  for (std::vector<SlotNote> notes; !(notes = barrier_logs().stored_slots.take()).empty();) {
    for (size_t i = 0; i < notes.size(); ++i) {
      if (i + kLookAhead < notes.size()) __builtin_prefetch(slot_of(notes[i + kLookAhead]));
      if (is_current(notes[i])) remember(slot_of(notes[i]));
    }
  }
}

void RememberedSets::clear() {
  while (Candidate* candidate = next_candidate()) take(*candidate);
  order_.clear();
  next_ = 0;
  is_complete = false;
}

}  // namespace weft::g1
