// A marking beside the program, with its reference processing and the sweeping of weak tables. The collector that uses
// it does not move the snapshot's objects meanwhile. MarkingPhase has the phases; the steps below come in order.
//
// Steps that take the thread poll, and return false if the marking has been abandoned at one of those safepoints.
#pragma once

#include "gc/marker_pool.h"
#include "gc/roots.h"

namespace weft {

class ConcurrentMarking {
 public:
  // `on_poll` lends the marking thread to other work.
  ConcurrentMarking(const Marking& marking, MarkerPool::Factory make_marker, FunctionRef<void(Thread&)> on_poll);

  // The collector gives the roots to the seeder, or reports them as a barrier would.
  MarkerPool& pool() { return pool_; }

  // Until all that has been reported so far is marked.
  bool trace(Thread& self, int workers);
  // In a pause in which the threads have handed in their buffers: marks what is left, and moves on to `next`. False if
  // that would take longer than `nanos`; then trace, and try again.
  bool try_finish(MarkingPhase next, int64_t nanos);
  // After finishing into kClearingWeak. Then trace, and finish into kSweeping, for which a young one needs no pause.
  bool clear_weak_references(Thread& self);
  bool release_finalizable_and_phantom(Thread& self);
  // Of an old marking. Ends in kIdle, with no thread looking at the marks any more.
  bool sweep(Thread& self, const RootSources& sources);

  // In a pause.
  void abandon();
  bool is_abandoned() const { return is_abandoned_; }
  bool poll(Thread& self);

 private:
  // Passes each discovered reference of that kind whose referent is unmarked, and gathers those for which it is true.
  bool sift(Thread& self, Shape shape, std::vector<Ref>& chosen, FunctionRef<bool(Ref reference, Ref referent)> choose);
  bool clear_unmarked(Thread& self, Shape shape);

  Snapshot& snapshot_;
  ReferenceProcessor& references_;
  FunctionRef<void(Thread&)> on_poll_;
  MarkerPool pool_;
  std::vector<Ref> finalizable_;
  bool is_abandoned_ = false;
};

// A handshake closure: reports all that the thread's roots and code refer to.
void report_thread_roots(Thread& thread);

}  // namespace weft
