// When to collect what. It aims at throughput: eden grows while young pauses take a noticeable share of the time, and
// the old generation may grow in proportion to what the last full collection found live. Sizes are in regions.
#pragma once

#include <cstdint>

#include "gc/g1/evacuation.h"
#include "gc/heap_sizes.h"

namespace weft::g1 {

struct Occupancy {
  size_t eden, survivor, old;  // Humongous regions count as old.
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
  EvacuationPlan plan_evacuation() const { return {tenuring_threshold_, survivor_limit()}; }
  // The program does little else than cause full collections that free almost nothing.
  bool is_thrashing() const { return futile_collections_ >= kMostFutileCollections; }
  // After OutOfMemoryError, so that the program has a chance to let go.
  void forgive_thrashing() { futile_collections_ = 0; }
  // What is worth keeping committed.
  size_t wanted_capacity(const Occupancy& now) const;

  void record_young(PauseTimes pause, const Occupancy& before, const Occupancy& after, const EvacuationResult& result);
  void record_full(PauseTimes pause, const Occupancy& after, bool was_for_allocation);

 private:
  static constexpr int kMostFutileCollections = 5;

  size_t survivor_limit() const;
  void resize_eden(PauseTimes pause, const Occupancy& after, double eden_survival);
  bool is_full_cheaper(const Occupancy& after, size_t copied_bytes) const;
  size_t eden_leaving_reserve(const Occupancy& after) const;
  void choose_tenuring_threshold(const EvacuationResult& result, double eden_survival);
  void set_eden_budget(const Occupancy& after);
  size_t in_regions(size_t bytes) const { return bytes / sizes_.region; }

  const HeapSizes sizes_;
  const size_t capacity_;
  const uint32_t max_tenuring_threshold_;

  size_t eden_target_, eden_budget_ = 0;
  size_t old_limit_, live_after_full_ = 0;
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
};

}  // namespace weft::g1
