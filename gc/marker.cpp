#include "gc/marker.h"

#include "gc/roots.h"
#include "gc/thread_state.h"
#include "objects/loader_data.h"

namespace weft {

Marker::Marker(const Marking& marking)
    : snapshot_(marking.snapshot),
      references_(marking.references),
      older_(marking.older),
      marks_loaders_(snapshot_.generation == kOldGeneration || older_) {
  discovered.takes_all_soft = marking.clears_all_soft;
}

void Marker::reach(LoaderData* data) {
  // Relaxed: the flag only elects the worker that visits the roots.
  if (data && !data->marked.load(std::memory_order_relaxed) && !data->marked.exchange(true, std::memory_order_relaxed))
    reach_roots_of(*data);
}

void Marker::reach_roots_of(LoaderData& data) {
  data.marked.store(true, std::memory_order_relaxed);
  data.visit_roots([&](Ref* root) { reach(load_root(root)); });
}

void Marker::pass_on(Ref object) {
  if (passed_on_.empty() || passed_on_.back() != object)
    barrier_logs().kept_objects[kOldGeneration].add(passed_on_, object);
}

void Marker::finish() { barrier_logs().kept_objects[kOldGeneration].hand_in(passed_on_); }

std::vector<LoaderData*> unmark_loaders() {
  return list_loader_data([](LoaderData& data) {
    data.marked.store(false, std::memory_order_relaxed);
    return data.is_permanent();
  });
}

}  // namespace weft
