// The older values that the application's loads may still read. The heap always holds the last store, and WeakMemory
// the rest. The library's loads never read an older one, so its synchronisation only passes knowledge on.
//
// Wherever it is simpler or cheaper, threads are told more than Java promises. That loses executions but invents none.
// Nothing here reaches a safepoint, or changes what a run does other than through older_values().
#pragma once

#include <deque>
#include <unordered_set>
#include <utility>
#include <vector>

#include "memory_model/weak_memory.h"
#include "runtime/model/model_heap.h"

namespace weft::exploration {

class StoreHistory {
 public:
  using Viewer = model::ThreadId;
  using Tag = model::WeakMemory::Tag;

  struct OlderValue {
    Slot value;
    model::WeakMemory::Position position;
    Tag tag;  // Of its store, or 0 if that is from before the history.
  };

  StoreHistory(model::ObjectNames& names, model::ModelHeap& heap) : names_(names), heap_(heap) {
    memory_.start_thread(0);
  }

  void switch_on() { is_on_ = true; }
  // The main thread is viewer 0.
  Viewer add_viewer(Viewer parent, bool reads_older_values);
  void remove_viewer(Viewer viewer);
  // Then nothing but the application's stores has any effect.
  bool is_settled() const { return memory_.is_settled(); }
  // Makes it so.
  void settle();

  // Those that differ from the last, most recent first.
  std::vector<OlderValue> older_values(Thread& self, Viewer viewer, const Access& access);
  void load(Thread& self, Viewer viewer, const Access& access, const OlderValue* older = nullptr);
  // Before the heap has the value. Returns the store's tag, or 0 if it is not kept.
  Tag store(Thread& self, Viewer viewer, const Access& access, Slot value, bool by_application, bool is_update = false);
  void overwrite_in_bulk(Thread& self, Ref object);

  // On a monitor.
  void release(Viewer viewer, model::Location location);
  void acquire(Viewer viewer, model::Location location);
  void fence(Viewer viewer, Fence fence);
  // Everybody learns what the viewer knows: all of it, or what concerns the objects that final fields lead to.
  void broadcast(Viewer viewer);
  void freeze(Thread& self, Viewer viewer, Ref object);

 private:
  model::Action action_for(const model::Variable& variable, const Access& access, model::ActionKind kind) const;
  void forget();
  void keep_overwritten(model::ObjectName object);

  model::ObjectNames& names_;
  model::ModelHeap& heap_;
  model::WeakMemory memory_;
  std::unordered_set<model::ObjectName> stored_objects_;  // Since it was last settled.
  // The objects that a stale load may give. They are kept alive, or the choices would depend on when the collector ran.
  std::deque<std::pair<model::ObjectName, Ref*>> overwritten_;
  std::vector<bool> is_viewer_taken_{true};
  model::ThreadSet readers_ = model::only(0);
  Tag stores_kept_ = 0;
  uint32_t releases_ = 0;
  bool is_on_ = false;
};

}  // namespace weft::exploration
