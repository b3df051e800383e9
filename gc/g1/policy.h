// When to collect what. Sizes are in regions.
//
// Eden grows while young pauses take a noticeable share of the time, as far as the pause goal allows. The old
// generation may grow in proportion to what was last found live. Near that limit a concurrent cycle begins, or, for the
// throughput collectors, past it a full collection. With concurrent cycles a full collection is only for a heap that
// has filled.
#pragma once

#include <cstdint>

#include "gc/g1/evacuation.h"
#include "gc/g1/pause_predictor.h"
#include "gc/heap_sizes.h"
#include "gc/pacer.h"

namespace weft::g1 {

struct Occupancy {
  size_t eden, survivor, old;  // Humongous regions count as old.
  size_t spent = 0;            // Of eden's budget, with what humongous objects have taken.
};

struct RegionLiveness {
  Region* region;
  size_t live_bytes;
};

struct PauseTimes {
  int64_t start, end;
  // The processor time of the thread that ran it. Unlike the elapsed time, a busy machine does not inflate it.
  int64_t work;
};

class Policy {
 public:
  Policy(const HeapSizes& sizes, uint32_t max_tenuring_threshold, int64_t now);

  // What may be allocated before the next pause.
  size_t eden_budget() const { return eden_budget_; }
  bool wants_full() const { return wants_full_; }
  // The next pause may find no room, unless a cycle frees some first.
  bool is_short_of_room() const { return is_short_; }
  bool wants_cycle(const Occupancy& now) const;
  bool wants_refinement() const { return wants_refinement_; }
  EvacuationPlan plan_evacuation() const {
    return {.tenuring_threshold = tenuring_threshold_, .survivor_regions = survivor_limit()};
  }
  // Takes from `remembered` as many candidates as the pause has time and room for.
  std::vector<Candidate> choose_old_regions(RememberedSets& remembered, const Occupancy& now) const;
  // Leaves in `regions`, best first, those that are worth evacuating.
  void choose_candidates(std::vector<RegionLiveness>& regions, size_t live_bytes, size_t dead_regions);
  // What the next pause and the allocation before it are expected to take.
  size_t upcoming_need() const;
  // The program does little else than cause full collections that free almost nothing.
  bool is_thrashing() const { return futile_collections_ >= kMostFutileCollections; }
  // After OutOfMemoryError, so that the program has a chance to let go.
  void forgive_thrashing() { futile_collections_ = 0; }
  // What is worth keeping committed.
  size_t wanted_capacity(const Occupancy& now) const;
  size_t busy_capacity() const { return std::max(old_limit_, last_old_) + eden_target_ + survivor_limit(); }
  // The program has given up its memory, or gone idle.
  void forget_eden_growth();

  void record_young(PauseTimes pause, const Occupancy& before, const Occupancy& after, const EvacuationResult& result);
  void record_full(PauseTimes pause, const Occupancy& after, bool was_for_allocation);
  // The three events of a concurrent cycle, which ends when its last candidate is gone.
  void record_cycle_start(int64_t now, const Occupancy& after);
  void record_marking_end(int64_t now, const Occupancy& after);
  void record_cycle_end(int64_t now, const Occupancy& after);

 private:
  static constexpr int kMostFutileCollections = 5;

  size_t survivor_limit() const;
  void resize_eden(PauseTimes pause, const Occupancy& after, double eden_survival);
  bool is_full_cheaper(const Occupancy& after, size_t copied_bytes) const;
  size_t eden_leaving_reserve(const Occupancy& after) const;
  void choose_tenuring_threshold(const EvacuationResult& result, double eden_survival);
  void set_eden_budget(const Occupancy& after);
  void set_old_limit(size_t live, bool is_costly);
  size_t first_eden() const;
  size_t in_regions(size_t bytes) const { return bytes / sizes_.region; }

  const HeapSizes sizes_;
  const size_t capacity_;
  const uint32_t max_tenuring_threshold_;

  size_t eden_target_, eden_budget_ = 0;
  size_t old_limit_;
  bool wants_full_ = false;
  uint32_t tenuring_threshold_;
  // The shares of eden and of the survivors that the next young pause is expected to copy.
  double eden_survival_ = 0.5, survivor_survival_ = 1;
  AgeTable survivors_{};

  int64_t last_pause_end_, last_full_end_;
  int64_t pause_nanos_since_full_ = 0;
  // The work of young pauses beyond their allowed share of the time, since eden last grew.
  int64_t excess_young_nanos_ = 0;
  int futile_collections_ = 0;

  enum class Stage { kIdle, kMarking, kMixed } stage_ = Stage::kIdle;
  PausePredictor predictor_;
  Pacer pacer_;
  bool is_short_ = false, wants_refinement_ = false;
  // And has been ever since, so another cycle would find no more.
  bool was_short_when_marked_ = false;
  uint64_t young_pauses_ = 0;
  bool first_survivors_live_long_ = false, was_cycle_costly_ = false;
  size_t last_old_ = 0, last_promotion_ = 0;
  size_t old_at_cycle_start_ = 0, old_at_cycle_end_ = 0, marked_live_ = 0, earlier_live_ = 0;
  int64_t cycle_start_ = 0, marking_nanos_ = 0;
};

}  // namespace weft::g1
