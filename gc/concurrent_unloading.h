// Unloading classes beside the program. Some places name classes without keeping them loaded: profiles, inline caches,
// the hierarchy, loader constraints and modules.
//
//   1. While the weak tables are swept, each LoaderData that marking has not reached is condemned. From then on nobody
//      takes it from such a place, and its objects may be freed.
//   2. Every RootSource forgets the condemned. They are still listed, so a full collection can take over at any poll.
//   3. They are unlinked, which hides them from collections, and freed after a handshake.
#pragma once

#include "gc/roots.h"
#include "gc/snapshot_barrier.h"
#include "objects/loader_data.h"

namespace weft {

// For metadata that has been found in such a place, with no safepoint since. `holder` is a root of it that keeps it
// live. False if it has died, and otherwise it is as safe to use as that object.
inline bool revive(const LoaderData& data, FunctionRef<Ref()> holder) {
  return !data.is_condemned() && (data.is_live() || revive(holder()));
}
inline bool revive(const Class& klass) {
  return revive(*klass.loader_data, [&] { return klass.mirror(); });
}

// Divides the forgetting of classes into slices.
class UnloadingPace {
 public:
  // In a pause.
  UnloadingPace() = default;
  explicit UnloadingPace(Thread& self) : self_(&self) {}

  // Call it every few microseconds, holding no lock. False once a full collection has done all the work, and has freed
  // what the caller was looking at.
  bool may_go_on() {
    if (self_) self_->poll();
    return LoaderData::unloadings() == unloadings_;
  }

 private:
  Thread* self_ = nullptr;
  uint64_t unloadings_ = LoaderData::unloadings();
};

// Step 1.
void condemn_dead_loaders(Thread& self);

// Steps 2 and 3. No object of the condemned classes is left in the heap, and the weak tables have been swept. Polls
// often; any kind of collection may run then, but no new marking may begin.
void unload_classes_concurrently(Thread& self, const RootSources& sources);

}  // namespace weft
