// A young collection. It copies the reachable objects of the eden and survivor regions, found from the roots and the
// dirty cards, to new survivor regions or, once old enough, to old ones, and frees the regions that they were in.
//
// A mixed collection also evacuates some old regions, whose remembered sets lead to their objects.
//
// An object is left in place if its region is pinned or there is no room for a copy; its region then stays young.
// A humongous object is young for its first few collections. It is traced like the others but not copied, and freed if
// it is not reached.
#pragma once

#include <array>

#include "gc/g1/header.h"
#include "gc/g1/layout.h"
#include "gc/roots.h"

namespace weft::g1 {

struct EvacuationPlan {
  uint32_t tenuring_threshold;  // Objects of this age are promoted.
  size_t survivor_regions;      // At most; the overflow is promoted.
  bool moves_old = false;       // All of it, for the stress mode.
  bool ends_youth = false;      // Humongous objects with references become old now.
  std::vector<Candidate> old_regions;
};

// In units of about a nanosecond.
struct EvacuationWork {
  static constexpr size_t of_copy(size_t objects, size_t bytes) { return 12 * objects + bytes / 8; }
  static constexpr size_t kOfCard = 60, kOfSlot = 8;

  size_t eden = 0, survivors = 0, old = 0;  // Copying from those.
  size_t cards = 0;                         // With the slots that refinement has found on them.
  size_t old_slots = 0;
};

// Bytes, by the age that the objects had before the pause.
using AgeTable = std::array<size_t, kMaxAge + 1>;

struct EvacuationResult {
  AgeTable kept_young{}, promoted{};
  EvacuationWork work;
  int64_t prepare_nanos = 0, trace_nanos = 0;
  bool ran_out_of_room = false;
  bool met_pinned_object = false;
};

// In a pause, with every allocation buffer closed.
EvacuationResult evacuate(Layout& heap, const Roots& roots, const EvacuationPlan& plan);

}  // namespace weft::g1
