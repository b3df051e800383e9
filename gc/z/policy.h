// When to collect, and how hard. It only computes; sizes are in bytes and times in nanoseconds.
#pragma once

#include "gc/heap_sizes.h"
#include "gc/pacer.h"
#include "gc/z/relocation.h"

namespace weft::z {

// The heap at one moment.
struct Reading {
  int64_t time;
  int64_t collector_cpu, process_cpu;
  size_t used, old;
  size_t allocated;  // By the program, ever.
};

// A thread that allocates while less than `below` is free owes work; see gc/z/assists.h.
struct Tax {
  size_t below;
  int64_t cycle_nanos;
};

class Policy {
 public:
  // The program may fill `limit`.
  Policy(const HeapSizes& sizes, size_t limit, int processors, const Reading& now);

  // The next young cycle is due when the program has allocated this much, ever.
  size_t young_trigger() const { return allocated_at_young_start_ + allowance_; }
  size_t eden_allowance() const { return allowance_; }
  // Whether that cycle should begin an old one.
  bool wants_old(const Reading& now) const;
  Tax tax() const { return {tax_below_, static_cast<int64_t>(young_nanos_.value())}; }
  // No more than there are idle processors, and at least one.
  int workers() const { return workers_; }
  // What the program and the collector will take before the next young cycle frees any.
  size_t upcoming_need(size_t allocated) const;
  // How much memory is worth keeping committed while the program is busy.
  size_t busy_capacity() const;

  RelocationPlan young_plan() const;
  RelocationPlan old_plan(const Reading& now) const;

  void record_young_start(const Reading& now);
  void record_young(const Reading& start, const Reading& end, const Survival& survival);
  void record_old(const Reading& start, const Reading& end, const Survival& survival);
  // The program has gone quiet.
  void forget_growth();

 private:
  void set_allowance(const Reading& now);
  size_t old_limit() const;

  const HeapSizes sizes_;
  const size_t limit_, soft_limit_;
  const int processors_;

  Reading last_young_start_;
  size_t allocated_at_young_start_ = 0;
  size_t economical_eden_, allowance_ = 0, tax_below_ = 0;
  bool is_pressed_ = false;  // The allowance is set by the lack of room, and not by what is economical.
  Pacer young_pacer_, old_pacer_;
  CautiousAverage young_nanos_;
  int64_t last_interval_ = 0;
  int workers_ = 1;
  bool has_idle_processor_ = true;
  // Young cycles that are still to promote at the first survival.
  int early_promotions_ = 0;

  size_t old_live_ = 0, old_after_cycle_ = 0, last_promoted_ = 0, last_copied_ = 0;
  int64_t old_cpu_ = 0, young_cpu_since_old_ = 0;
};

}  // namespace weft::z
