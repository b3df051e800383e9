// One worker of a marking, in a pause or beside the program. It marks objects in the live map and loaders in
// LoaderData::marked. The loop is in gc/marker_loop.h.
#pragma once

#include <memory>

#include "gc/barrier_log.h"
#include "gc/parallel.h"
#include "gc/references.h"
#include "gc/snapshot.h"

namespace weft {

struct Marking {
  Snapshot& snapshot;
  ReferenceProcessor& references;
  bool clears_all_soft = false;
  // Of a young marking: the old one, if that begins with it. It is given the objects and loaders that this one meets.
  const Snapshot* older = nullptr;
};

// A task is an object that may not be marked yet, so each object is touched once, when its task is performed.
class Marker : public Tracer {
 public:
  [[gnu::always_inline]] void reach(Ref object) {
    if (snapshot_.is_unmarked(object))
      queue.push(reinterpret_cast<Task>(object));
    else if (older_ && older_->is_unmarked(object))
      pass_on(object);
  }
  void reach(LoaderData* data);
  // Even if it has been marked.
  void reach_roots_of(LoaderData& data);
  // For an object outside the snapshot that is as old as it: all that it refers to, referent included.
  virtual void reach_from(Ref object) = 0;
  // Hands what it has met to the older marking.
  void finish();

  DiscoveredReferences discovered;

 protected:
  explicit Marker(const Marking& marking);

  const Snapshot& snapshot_;
  ReferenceProcessor& references_;
  const Snapshot* const older_;
  const bool marks_loaders_;

 private:
  void pass_on(Ref object);

  BarrierLog<Ref>::Buffer passed_on_;
};

// Clears every loader's mark, and returns those that are live regardless.
std::vector<LoaderData*> unmark_loaders();

}  // namespace weft
