// One state of a whole program: where each thread stands, and the memory. A move takes it to another.
#pragma once

#include <optional>
#include <vector>

#include "memory_model/outlook.h"
#include "memory_model/weak_memory.h"

namespace weft::model {

struct Move {
  enum class Kind : uint8_t {
    kOrdinary,
    kUpdate,    // An update that stores.
    kSpurious,  // A weak CAS that fails for no reason, or a wake-up for none.
    kPromise,   // A store that takes effect before its thread gets to `step.node`.
  };

  Step step;
  Kind kind = Kind::kOrdinary;
  uint8_t choice = 0;  // The position in the location's order, or the thread that is notified.
};

// What a move has done to the memory.
struct Effect {
  WeakMemory::Tag neighbour = 0;  // The store that it read, or that it follows.
  Value loaded = 0;
  std::optional<Value> stored;  // Not when it keeps a promise.
};

class Machine {
 public:
  // The state before any move.
  Machine(Behaviours& behaviours, const Outlook& outlook);
  Machine first_state() const { return {*behaviours_, *outlook_}; }

  // With `reduce`, leaves out moves whose order makes no difference to what can happen in the end.
  void list_moves(History history, bool reduce, std::vector<Move>& moves) const;
  // Nothing if the move leads nowhere, because the thread can no longer keep a promise.
  std::optional<Effect> make(const Move& move, History history);

  // The plain load with which each thread that is not blocked can go round a loop for ever. Nothing if one cannot.
  std::optional<std::vector<Move>> find_standstill(History history) const;
  std::optional<ThreadId> find_thread_at(ActionKind kind) const;
  bool have_actors_ended() const;
  bool has_promises() const { return promisers_ != 0; }
  // Whether a bound of the machine's has left out an execution on the way here.
  bool has_lost_executions() const { return has_lost_executions_; }

  std::span<const NodeId> nodes() const { return nodes_; }  // kNoNode for a thread that has not started.
  const WeakMemory& memory() const { return memory_; }
  uint64_t hash() const;
  size_t size_in_bytes() const { return sizeof(Machine) + memory_.size_in_bytes(); }

 private:
  struct Waiter {
    auto operator<=>(const Waiter&) const = default;

    ThreadId thread;
    Location monitor;
  };

  const Action& action_of(ThreadId thread) const { return (*behaviours_)[nodes_[thread]].action; }
  const Outlook::Future& future_of(ThreadId thread) const;
  WeakMemory::Users users_of(Location location) const;
  bool is_waiting(ThreadId thread) const;
  void add_moves(ThreadId thread, std::vector<Move>& moves) const;
  void add_update_moves(ThreadId thread, std::vector<Move>& moves) const;
  void add_promises(History history, std::vector<Move>& moves) const;
  bool commutes_with_others(ThreadId thread) const;
  std::optional<Move> find_plain_spin(ThreadId thread, History history) const;
  Effect access(const Move& move, const Action& action);
  void synchronize(const Move& move, const Action& action, History history);
  void place(ThreadId thread, NodeId node);

  Behaviours* behaviours_;
  const Outlook* outlook_;
  WeakMemory memory_;
  std::vector<NodeId> nodes_;
  std::vector<Waiter> waiters_;  // Sorted.
  ThreadSet promisers_ = 0;
  WeakMemory::Tag moves_made_ = 0;
  bool has_lost_executions_ = false;
};

}  // namespace weft::model
