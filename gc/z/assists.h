// Keeps the program from running out of memory before a cycle ends, by making it help in proportion to what it
// allocates.
//
// While less than T is free, a byte costs W * (1/F - 1/T), where F is what is free and W is how long a cycle takes.
// That starts at nothing, and adds up to any number of cycles before F reaches zero, so it needs no estimate of the
// work that is left. A thread pays as it refills its buffer, in short instalments. If there is no work to take, it
// waits instead.
#pragma once

#include "gc/z/policy.h"

namespace weft::z {

struct AssistTotals {
  int64_t count = 0, working_nanos = 0, waiting_nanos = 0, longest_nanos = 0;
};

class Assists {
 public:
  explicit Assists(Layout& heap) : heap_(heap) {}

  // For its scope, threads may take `work`. One that has begun may go on until the next pause.
  class Offer {
   public:
    Offer(Assists& assists, SharedWork& work);
    ~Offer();
    Offer(const Offer&) = delete;

   private:
    Assists& assists_;
    SharedWork* outer_;
  };

  // Relaxed: any recent values will do.
  void set_tax(Tax tax) {
    below_.store(tax.below, std::memory_order_relaxed);
    cycle_nanos_.store(tax.cycle_nanos, std::memory_order_relaxed);
  }

  // Before a thread takes that much memory. A safepoint.
  void levy(Thread& self, size_t bytes);
  // For a thread that has nothing better to do: works for a while, or waits until `ticket` of Layout::progress is out
  // of date. A safepoint.
  void work_or_wait(Thread& self, uint32_t ticket);

  // Since the last call.
  AssistTotals take_totals();

 private:
  bool work_until(Thread& self, int64_t deadline);

  Layout& heap_;
  std::atomic<SharedWork*> offered_ = nullptr;
  std::atomic<size_t> below_ = 0;
  std::atomic<int64_t> cycle_nanos_ = 0;
  Mutex mutex_;
  AssistTotals totals_ GUARDED_BY(mutex_);
};

// What `bytes` cost while `room` is free.
int64_t nanos_owed(Tax tax, size_t room, size_t bytes);

}  // namespace weft::z
