#include "memory_model/machine.h"

#include <algorithm>

#include "memory_model/promises.h"

namespace weft::model {
namespace {

// Words of the machine's own, far above the program's locations.
constexpr Location permit_of(ThreadId thread) { return UINT32_MAX - 2 * thread; }
constexpr Location interruption_of(ThreadId thread) { return UINT32_MAX - 2 * thread - 1; }

constexpr uint8_t kNobody = UINT8_MAX;
constexpr size_t kLongestPlainSpin = 64;

}  // namespace

Machine::Machine(Behaviours& behaviours, const Outlook& outlook) : behaviours_(&behaviours), outlook_(&outlook) {
  for (ThreadId actor = 0; actor < behaviours.program().actor_count(); ++actor) {
    memory_.start_thread(actor);
    place(actor, behaviours.first_node(actor, [] { return std::span<const Step>(); }, {}));
  }
}

void Machine::place(ThreadId thread, NodeId node) {
  if (thread >= nodes_.size()) nodes_.resize(thread + 1);
  nodes_[thread] = node;
  if (action_of(thread).is_last()) memory_.end_thread(thread);
}

const Outlook::Future& Machine::future_of(ThreadId thread) const {
  static constexpr Outlook::Future kNothing;
  return action_of(thread).is_last() ? kNothing : outlook_->from(nodes_[thread]);
}

WeakMemory::Users Machine::users_of(Location location) const {
  WeakMemory::Users users;
  Outlook::Locations bit = outlook_->bit_of(location);
  for (ThreadId thread = 0; thread < nodes_.size(); ++thread) {
    const Outlook::Future& future = future_of(thread);
    if (future.plain_loads & bit) users.plain_loaders |= only(thread);
    if (future.weak_accesses & bit) users.weak_users |= only(thread);
    if (future.volatile_accesses & bit) users.volatile_users |= only(thread);
  }
  return users;
}

bool Machine::is_waiting(ThreadId thread) const { return std::ranges::count(waiters_, thread, &Waiter::thread) != 0; }

void Machine::add_update_moves(ThreadId thread, std::vector<Move>& moves) const {
  const AtomicUpdate& update = action_of(thread).update;
  memory_.for_each_candidate(thread, action_of(thread), [&](WeakMemory::Candidate found) {
    auto add = [&](Move::Kind kind) {
      Value result = update.returns_success() ? kind == Move::Kind::kUpdate : found.value;
      moves.push_back({{thread, nodes_[thread], result}, kind, static_cast<uint8_t>(found.position)});
    };
    if (!update.applied_to(found.value)) return add(Move::Kind::kOrdinary);
    if (!found.is_updated) add(Move::Kind::kUpdate);
    if (update.kind == UpdateKind::kWeakCompareAndSet) add(Move::Kind::kSpurious);
  });
}

void Machine::add_moves(ThreadId thread, std::vector<Move>& moves) const {
  const Action& action = action_of(thread);
  auto add = [&](Value result = 0, uint32_t choice = 0, Move::Kind kind = Move::Kind::kOrdinary) {
    moves.push_back({{thread, nodes_[thread], result}, kind, static_cast<uint8_t>(choice)});
  };
  auto add_wake_ups = [&](Location signal) {
    if (memory_.word(signal)) return add(kWoken);
    if (action.may_time_out) add(kTimedOut);
    if (action.may_wake_spuriously) add(kWoken, 0, Move::Kind::kSpurious);
  };
  switch (action.kind) {
    case ActionKind::kLoad:
      return memory_.for_each_candidate(thread, action, [&](auto found) { add(found.value, found.position); });
    case ActionKind::kStore:
      if (promisers_ & only(thread) &&
          std::ranges::count(memory_.promises_of(thread), action.location, &WeakMemory::Promise::location))
        return add();
      return memory_.for_each_place(thread, action, [&](WeakMemory::Position after) { add(0, after); });
    case ActionKind::kUpdate: return add_update_moves(thread, moves);
    case ActionKind::kLock:
      if (!memory_.word(action.location)) add();
      return;
    case ActionKind::kWake: return is_waiting(thread) ? add_wake_ups(interruption_of(thread)) : add(kNotified);
    case ActionKind::kPark: return add_wake_ups(permit_of(thread));
    case ActionKind::kNotify: {
      size_t before = moves.size();
      for (const Waiter& waiter : waiters_) {
        if (waiter.monitor == action.location) add(0, waiter.thread);
      }
      if (moves.size() == before) add(0, kNobody);
      return;
    }
    default:
      if (!action.is_last()) add();
  }
}

// Making such a move first takes no choice from any other thread, and waiting would give this one none. That holds for
// stores because the others may still read older ones, and put their own before it.
bool Machine::commutes_with_others(ThreadId thread) const {
  const Action& action = action_of(thread);
  if (action.kind == ActionKind::kStore && !action.is_volatile()) return true;
  if (action.loads() || action.stores()) {
    // A volatile load obliges later ones to read no older store.
    bool is_unnoticed =
        action.kind == ActionKind::kLoad && (!action.is_volatile() || memory_.has_one_store(action.location));
    Outlook::Locations conflicts = 0;
    for (ThreadId other = 0; other < nodes_.size(); ++other) {
      if (other != thread) conflicts |= future_of(other).stores | (is_unnoticed ? 0 : future_of(other).reads);
    }
    return !(conflicts & outlook_->bit_of(action.location));
  }
  switch (action.kind) {
    case ActionKind::kFence: return action.fence != Fence::kFull;
    case ActionKind::kFreeze:
    case ActionKind::kUnlock:
    case ActionKind::kWait:
    case ActionKind::kStart: return true;
    default: return false;
  }
}

void Machine::list_moves(History history, bool reduce, std::vector<Move>& moves) const {
  // A thread that went round a cycle with such moves would keep the others from ever running.
  auto leads_on = [&](const Move& move) { return behaviours_->node_after(history, {&move.step, 1}) > move.step.node; };
  for (ThreadId thread = 0; reduce && thread < nodes_.size(); ++thread) {
    if (!commutes_with_others(thread)) continue;
    moves.clear();
    add_moves(thread, moves);
    if (std::ranges::all_of(moves, leads_on)) return;
  }
  moves.clear();
  for (ThreadId thread = 0; thread < nodes_.size(); ++thread) add_moves(thread, moves);
  add_promises(history, moves);
}

// A promise is made only when another thread is about to read the location: any earlier it would change nothing.
void Machine::add_promises(History history, std::vector<Move>& moves) const {
  std::vector<Location> wanted;
  for (ThreadId thread = 0; thread < nodes_.size(); ++thread) {
    if (!is_worth_overtaking(action_of(thread))) continue;
    const Outlook::Future& future = future_of(thread);
    wanted.clear();
    for (ThreadId reader = 0; reader < nodes_.size(); ++reader) {
      const Action& action = action_of(reader);
      if (reader == thread || !action.loads()) continue;
      if (future.stores & future.weak_accesses & outlook_->bit_of(action.location)) wanted.push_back(action.location);
    }
    if (wanted.empty()) continue;
    for (NodeId store : Lookahead(*behaviours_, memory_, history, thread).find_early_stores(nodes_[thread], wanted)) {
      memory_.for_each_place(thread, (*behaviours_)[store].action, [&](WeakMemory::Position after) {
        moves.push_back({{thread, store, 0}, Move::Kind::kPromise, static_cast<uint8_t>(after)});
      });
    }
  }
}

Effect Machine::access(const Move& move, const Action& action) {
  ThreadId thread = move.step.thread;
  if (promisers_ & only(thread) && action.stores() && memory_.keep_promise(thread, action.location)) {
    if (memory_.promises_of(thread).empty()) promisers_ &= ~only(thread);
    return {};
  }
  Effect effect{.neighbour = memory_.tag_at(action.location, move.choice)};
  if (action.loads()) effect.loaded = memory_.load(thread, action, move.choice);
  if (action.kind == ActionKind::kStore) effect.stored = action.update.operand;
  if (move.kind == Move::Kind::kUpdate) effect.stored = action.update.applied_to(effect.loaded);
  if (move.kind == Move::Kind::kPromise) {
    memory_.promise(thread, action, move.choice, moves_made_);
    promisers_ |= only(thread);
  } else if (effect.stored) {
    memory_.store(thread, action, move.choice, *effect.stored, moves_made_);
  }
  return effect;
}

void Machine::synchronize(const Move& move, const Action& action, History history) {
  ThreadId thread = move.step.thread;
  switch (action.kind) {
    case ActionKind::kFence: return memory_.fence(thread, action.fence);
    case ActionKind::kFreeze: return memory_.freeze(thread);
    case ActionKind::kLock: return memory_.acquire(thread, action.location, 1);
    case ActionKind::kWait:
      waiters_.push_back({thread, action.location});
      std::ranges::sort(waiters_);
      [[fallthrough]];
    case ActionKind::kUnlock: return memory_.release(thread, action.location, 0);
    case ActionKind::kWake:
      if (std::erase(waiters_, Waiter{thread, action.location}) && memory_.word(interruption_of(thread)))
        memory_.acquire(thread, interruption_of(thread), 0);
      return;
    case ActionKind::kNotify: std::erase(waiters_, Waiter{move.choice, action.location}); return;
    case ActionKind::kNotifyAll:
      std::erase_if(waiters_, [&](const Waiter& waiter) { return waiter.monitor == action.location; });
      return;
    case ActionKind::kPark:
      if (memory_.word(permit_of(thread))) memory_.acquire(thread, permit_of(thread), 0);
      return;
    case ActionKind::kInterrupt: memory_.release(thread, interruption_of(action.location), 1); [[fallthrough]];
    case ActionKind::kUnpark: return memory_.release(thread, permit_of(action.location), 1);
    case ActionKind::kStart:
      memory_.start_thread(action.location, thread);
      return place(action.location, behaviours_->first_node(action.location, history, {&move.step, 1}));
    default: return;
  }
}

std::optional<Effect> Machine::make(const Move& move, History history) {
  ThreadId thread = move.step.thread;
  const Action& action = (*behaviours_)[move.step.node].action;
  ++moves_made_;
  Effect effect;
  if (action.loads() || action.stores())
    effect = access(move, action);
  else
    synchronize(move, action, history);
  if (move.kind != Move::Kind::kPromise) {
    NodeId next = behaviours_->node_after(history, {&move.step, 1});
    if (promisers_ & only(thread) && !Lookahead(*behaviours_, memory_, history, thread).keeps_promises(move.step, next))
      return std::nullopt;
    place(thread, next);
  }
  has_lost_executions_ |= !memory_.forget([&](Location location) { return users_of(location); });
  return memory_.is_overfull() ? std::nullopt : std::optional(effect);
}

// Nothing obliges a plain load ever to see a newer store (JLS 17.3). Every stronger one sees it in the end.
std::optional<Move> Machine::find_plain_spin(ThreadId thread, History history) const {
  std::vector<Step> steps;
  std::vector<NodeId> seen{nodes_[thread]};
  std::optional<Move> first;
  auto comes_back = [&](auto& self, NodeId node) -> bool {
    bool found = false;
    const Action& action = (*behaviours_)[node].action;
    if (!action.is_plain_load() || seen.size() > kLongestPlainSpin) return false;
    memory_.for_each_candidate(thread, action, [&](WeakMemory::Candidate candidate) {
      if (found) return;
      steps.push_back({thread, node, candidate.value});
      if (steps.size() == 1) first = {steps[0], Move::Kind::kOrdinary, static_cast<uint8_t>(candidate.position)};
      NodeId next = behaviours_->node_after(history, steps);
      found = next == seen[0];
      if (std::ranges::count(seen, next) == 0) {
        seen.push_back(next);
        found = self(self, next);
      }
      steps.pop_back();
    });
    return found;
  };
  return comes_back(comes_back, nodes_[thread]) ? first : std::nullopt;
}

std::optional<std::vector<Move>> Machine::find_standstill(History history) const {
  std::vector<Move> moves;
  for (ThreadId thread = 0; thread < nodes_.size(); ++thread) {
    const Action& action = action_of(thread);
    if (action.is_last() || action.is_plain_load()) continue;
    if (action.kind != ActionKind::kLock && action.kind != ActionKind::kWake && action.kind != ActionKind::kPark)
      return std::nullopt;
    add_moves(thread, moves);
    std::erase_if(moves, [](const Move& move) { return move.kind == Move::Kind::kSpurious; });
    if (!moves.empty()) return std::nullopt;
  }
  for (ThreadId thread = 0; thread < nodes_.size(); ++thread) {
    if (!action_of(thread).is_plain_load()) continue;
    std::optional<Move> spin = find_plain_spin(thread, history);
    if (!spin) return std::nullopt;
    moves.push_back(*spin);
  }
  return moves;
}

std::optional<ThreadId> Machine::find_thread_at(ActionKind kind) const {
  for (ThreadId thread = 0; thread < nodes_.size(); ++thread) {
    if (nodes_[thread] != kNoNode && action_of(thread).kind == kind) return thread;
  }
  return std::nullopt;
}

bool Machine::have_actors_ended() const {
  for (ThreadId actor = 0; actor < behaviours_->program().actor_count(); ++actor) {
    if (action_of(actor).kind != ActionKind::kEnd) return false;
  }
  return true;
}

uint64_t Machine::hash() const {
  Outlook::Locations reads = 0;
  ThreadSet fencers = 0;
  for (ThreadId thread = 0; thread < nodes_.size(); ++thread) {
    reads |= future_of(thread).reads;
    if (future_of(thread).has_acquire_fence) fencers |= only(thread);
  }
  uint64_t hash = memory_.hash([&](Location location) { return outlook_->matters(location, reads); }, fencers);
  for (NodeId node : nodes_) hash = mix(hash, node);
  for (const Waiter& waiter : waiters_) hash = mix(hash, uint64_t{waiter.thread} << 32 | waiter.monitor);
  return hash;
}

}  // namespace weft::model
