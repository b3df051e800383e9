// The work of a concurrent marking, for any thread that has time: the collector's own, and those of the program.
//
// A thread borrows a marker for a short slice, in which it does not poll, and then puts all that is left back. So a
// thread that loses its processor holds little work, and a pause finds none borrowed. Until two have met here, the one
// at work marks without atomic instructions, and the other is turned away.
#pragma once

#include <functional>

#include "gc/marker.h"

namespace weft {

class MarkerPool final : public SharedWork {
 public:
  using Factory = std::function<std::unique_ptr<Marker>()>;
  // It also takes work from `reported`.
  MarkerPool(Factory make_marker, BarrierLog<Ref>& reported);

  bool work(FunctionRef<bool()> must_stop) override;
  bool is_drained() override;
  // The next slice expects company.
  void expect_company();

  // For the thread that runs the marking. The seeder only queues, and what it has queued is work after sow().
  Marker& seeder() const { return *seeder_; }
  void sow();
  // While no marker is borrowed.
  std::vector<Marker*> markers();

 private:
  Marker* borrow();
  bool refill(Marker& marker);
  bool take_reported(Marker& marker);
  void put_back(WorkQueue& queue, size_t count) REQUIRES(mutex_);

  const Factory make_marker_;
  BarrierLog<Ref>& reported_;
  const std::unique_ptr<Marker> seeder_;

  Mutex mutex_;
  std::vector<Task> tasks_ GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<Marker>> all_ GUARDED_BY(mutex_);
  std::vector<Marker*> spare_ GUARDED_BY(mutex_);
  bool is_lent_alone_ GUARDED_BY(mutex_) = false;
  // How many more slices are run with atomic instructions.
  int sociable_slices_ GUARDED_BY(mutex_) = 0;
  // Relaxed: a hint that tasks_ is empty.
  std::atomic<bool> is_starved_ = true;
};

}  // namespace weft
