// A marking beside the program, with its reference processing and the sweeping of weak tables. The collector that uses
// it does not move the snapshot's objects meanwhile. MarkingPhase has the phases; the steps below come in order.
//
// Steps that take the thread poll, and return false if the marking has been abandoned at one of those safepoints.
#pragma once

#include <optional>

#include "gc/marker.h"
#include "gc/roots.h"
#include "threads/handshake.h"

namespace weft {

class ConcurrentMarking {
 public:
  // In the pause that has taken the snapshot. Each thread's roots are read before it next runs, which for the calling
  // thread means that it must poll as soon as the pause is over. `on_poll` lends the marking thread to other work.
  ConcurrentMarking(Snapshot& snapshot, ReferenceProcessor& references, const Roots& roots, int workers,
                    FunctionRef<void(Thread&)> on_poll);
  // In that pause, for each object that has been left out of the snapshot.
  void add_root_object(Ref object) { team_.first().reach_from(object); }

  // Must be called, abandoned or not.
  bool scan_threads(Thread& self);
  // Until all that has been reported so far is marked.
  bool trace(Thread& self);
  // In a pause in which the threads have handed in their buffers: marks what is left, and moves on to `next`. False if
  // that would take long; then trace, and try again.
  bool try_finish(MarkingPhase next);
  // After finishing into kClearingWeak. Then trace, and finish into kSweeping.
  bool clear_weak_references(Thread& self);
  // Ends in kIdle, with no thread looking at the marks any more.
  bool sweep(Thread& self, const RootSources& sources);

  // In a pause.
  void abandon();
  bool is_abandoned() const { return is_abandoned_; }
  bool poll(Thread& self);

 private:
  struct ThreadScan {
    void operator()(Thread& thread) const;
    ConcurrentMarking& marking;
  };

  bool take_reported(FunctionRef<bool()> must_stop);
  // Passes each discovered reference of that kind whose referent is unmarked, and gathers those for which it is true.
  bool sift(Thread& self, Shape shape, std::vector<Ref>& chosen, FunctionRef<bool(Ref reference, Ref referent)> choose);
  bool clear_unmarked(Thread& self, Shape shape);

  Snapshot& snapshot_;
  ReferenceProcessor& references_;
  FunctionRef<void(Thread&)> on_poll_;
  Marking marking_{snapshot_, references_};
  TracerTeam<Marker> team_;
  std::vector<LoaderData*> permanent_loaders_;
  std::vector<Ref> finalizable_;
  bool is_abandoned_ = false;
  ThreadScan thread_scan_{*this};
  PendingHandshake thread_scans_{thread_scan_};
};

}  // namespace weft
