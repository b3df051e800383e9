// One worker of a marking, in a pause or beside the program. It marks objects in the live map and loaders in
// LoaderData::marked. Of a humongous object only the first word is marked.
#pragma once

#include "gc/parallel.h"
#include "gc/references.h"
#include "gc/snapshot.h"

namespace weft {

struct Marking {
  const Snapshot& snapshot;
  ReferenceProcessor& references;
  bool clears_all_soft = false;
};

// A task is an object that may not be marked yet, so each object is touched once, when its task is performed.
class Marker final : public Tracer {
 public:
  explicit Marker(const Marking& marking);

  void reach(Ref object) {
    if (snapshot_.is_unmarked(object)) queue.push(reinterpret_cast<Task>(object));
  }
  void reach(LoaderData* data);
  // For an object outside the snapshot that is as old as it: all that it refers to, referent included.
  void reach_from(Ref object);
  void drain(size_t limit) override;

  DiscoveredReferences discovered;

 private:
  void reach(const NarrowRef* slot) { reach(decode(load<AccessMode::kPlain>(slot))); }
  void mark(Ref object);
  void reach_loaders_of(Ref object, const Class& klass);

  const Snapshot& snapshot_;
  ReferenceProcessor& references_;
  const size_t largest_ordinary_object_;
};

// In a pause: clears every loader's mark, and returns those that are live regardless.
std::vector<LoaderData*> unmark_loaders();
std::vector<DiscoveredReferences*> discovered_by(const TracerTeam<Marker>& team);

}  // namespace weft
