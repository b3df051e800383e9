#include "gc/z/root_passes.h"

#include "gc/thread_state.h"
#include "objects/loader_data.h"

namespace weft::z {
namespace {

// Changes in a pause.
constinit const RegionsOfGeneration* generation_in_motion = nullptr;

Ref load_and_forward_root(const Ref* root) {
  Ref object = load<AccessMode::kAcquireRelease>(root);
  // Still guarded after the load, so its memory had not been reused, and the address is not ambiguous.
  if (load_stale_root.load(std::memory_order_acquire)) return generation_in_motion->forward(object);
  return load<AccessMode::kAcquireRelease>(root);
}

void pass_over_thread(Thread& thread, FunctionRef<bool(uint32_t)> is_collected, FunctionRef<Ref(Ref)> move) {
  // The pass takes a thread that has not run since for one that has nothing to hand in.
  hand_in_barrier_buffers(thread);
  auto region_of = [](Ref object) { return static_cast<uint32_t>(region_number(object)); };
  collector_state_of(thread).stack.update_roots(thread, {is_collected, move, region_of, true});
}

// The old roots of a condemned loader lead to objects that may have been freed.
void for_each_living_loader(Thread& self, FunctionRef<void(LoaderData&)> visit) {
  LoaderData::for_each([&](LoaderData& data) {
    if (!data.is_condemned()) visit(data);
    self.poll();  // Only this thread unlinks any.
  });
}

void visit_weak_roots(RootSource& source, bool young_only, FunctionRef<void(Ref*)> visit) {
  source.sweep_weak(
      [&](Ref* root) {
        visit(root);
        return true;
      },
      young_only);
}

}  // namespace

void report_young_thread_roots(Thread& thread) {
  auto is_young = [](uint32_t region) { return load<AccessMode::kPlain>(&colors->good[region]) & kYoungColors; };
  pass_over_thread(thread, is_young, [](Ref object) {
    if (is_young_at(object)) keep_in_snapshot(object);
    return object;
  });
  hand_in_barrier_buffers(*Thread::current());
}

void update_thread_roots(Thread& thread, const RegionsOfGeneration& relocated) {
  pass_over_thread(
      thread, [&](uint32_t region) { return relocated.forwardings.at(region) != nullptr; },
      [&](Ref object) { return relocated.forward(object); });
}

void reach_shared_roots(Thread& self, Marker& marker, const RootSources& sources, bool begins_old) {
  auto reach_if_young = [&](Ref* root) {
    if (Ref object = load_root(root); is_young_at(object)) marker.reach(object);
  };
  for_each_living_loader(self, [&](LoaderData& data) {
    // No tracing has begun, so one that is marked has been made since the marks were cleared.
    if (begins_old && (data.is_permanent() || data.marked.load(std::memory_order_relaxed)))
      marker.reach_roots_of(data);
    else if (data.may_hold_young.load(std::memory_order_relaxed))
      data.visit_roots(reach_if_young);
  });
  for (RootSource* source : sources.list()) {
    source->visit_strong([&](Ref* root) { marker.reach(load_root(root)); });
    visit_weak_roots(*source, true, reach_if_young);
  }
}

void guard_shared_roots(const RegionsOfGeneration& relocated) {
  generation_in_motion = &relocated;
  // Relaxed: the end of the pause publishes it.
  load_stale_root.store(load_and_forward_root, std::memory_order_relaxed);
}

void update_shared_roots(Thread& self, const RootSources& sources, const RegionsOfGeneration& relocated) {
  bool young_only = relocated.snapshot.generation == kYoungGeneration, has_young = false;
  auto update = [&](Ref* root) {
    Ref object = relocated.forward(load<AccessMode::kAcquireRelease>(root));
    update_root(root, object);
    has_young |= is_young_at(object);
  };
  for_each_living_loader(self, [&](LoaderData& data) {
    // Pairs with the release in add_root().
    if (!data.may_hold_young.exchange(false, std::memory_order_acquire) && young_only) return;
    has_young = false;
    data.visit_roots(update);
    if (has_young) data.may_hold_young.store(true, std::memory_order_relaxed);
  });
  for (RootSource* source : sources.list()) {
    source->visit_strong(update);
    visit_weak_roots(*source, young_only, update);
  }
}

// Pairs with the acquire in load_root().
void release_shared_roots() { load_stale_root.store(nullptr, std::memory_order_release); }

}  // namespace weft::z
