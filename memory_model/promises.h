// Load buffering without thin air.
//
// A plain or opaque store may take effect before earlier actions of its thread, as a *promise*. That needs a run of the
// thread alone that gets to the store by reading only what the thread knows already, and it needs one again after each
// step until the promise is kept. So no racy load ever justifies the store that it depends on, as in JLS 17.4.8.
#pragma once

#include <span>
#include <vector>

#include "memory_model/behaviours.h"
#include "memory_model/weak_memory.h"

namespace weft::model {

// Whether a thread that stands before `action` can gain by a promise what it could not by just going on.
bool is_worth_overtaking(const Action& action);

// Runs one thread ahead, alone.
class Lookahead {
 public:
  Lookahead(Behaviours& behaviours, const WeakMemory& memory, History history, ThreadId thread)
      : behaviours_(behaviours),
        memory_(memory),
        history_(history),
        thread_(thread),
        promises_(memory.promises_of(thread)) {}

  // The stores to `wanted` locations that the thread may promise, on top of those that it has.
  std::vector<NodeId> find_early_stores(NodeId from, std::span<const Location> wanted);
  // For a thread that has just got to `node` by `last`, a step which the history does not have yet.
  bool keeps_promises(const Step& last, NodeId node);

  static constexpr size_t kMaxOvertaken = 32;

 private:
  bool run_from(NodeId node, size_t promises_left, uint64_t new_objects);
  const Action* last_overtaken(Location location, bool stores_only) const;

  Behaviours& behaviours_;
  const WeakMemory& memory_;
  History history_;
  ThreadId thread_;
  std::vector<WeakMemory::Promise> promises_;
  std::span<const Location> wanted_;
  std::vector<Step> steps_;
  size_t first_overtaken_ = 0;  // In `steps_`.
  std::vector<NodeId> found_;
};

}  // namespace weft::model
