// A search makes stores as early as it can, so in its order even a plain interleaving is full of stale loads. Here a
// store is put off until the loads that do not see it are done, wherever the execution allows; those left are stale.
#include "memory_model/witness.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "memory_model/step_table.h"

namespace weft::model {
namespace {

struct Event {
  Move move;
  Effect effect;
  const Behaviours::Node* node = nullptr;  // Null for an initial value.
  const Event* follows = nullptr;          // In synchronisation order.
  Event* source = nullptr;                 // What it read.
  const Event* overtaker = nullptr;        // The last store there when it was listed, if that one comes later in order.
  size_t unlisted_readers = 0;             // Updates aside.
  size_t rank = 0;                         // In its location's order.
  size_t line = 0;                         // 0 until it is listed.

  bool is_listed() const { return line != 0 || !node; }
};

struct StoreOrder {
  Event initial;
  std::vector<Event*> stores{&initial};
  size_t settled = 0;  // That many are listed, with all their readers.
  const Event* last_listed = &initial;
};

bool is_synchronization(const Action& action) {
  if (action.kind == ActionKind::kFence) return action.fence == Fence::kFull;
  return action.is_volatile() || action.kind >= ActionKind::kLock;
}

class Narrator {
 public:
  Narrator(const Behaviours& behaviours, Machine first, std::span<const Move> moves)
      : behaviours_(behaviours), program_(behaviours.program()), machine_(std::move(first)), events_(moves.size()) {
    record(moves);
    while (Event* next = choose_next()) list(*next);
  }

  Witness tell(Ending ending) {
    Witness witness;
    for (const Event* event : listed_) {
      add_row(event->line, event->move.step.thread, *event->node, describe(*event));
      witness.stale_loads += event->source && event->overtaker;
    }
    for (ThreadId thread = 0; ending != Ending::kCompleted && thread < machine_.nodes().size(); ++thread) {
      const Behaviours::Node& node = behaviours_[machine_.nodes()[thread]];
      if (machine_.nodes()[thread] == kNoNode || node.action.kind == ActionKind::kEnd) continue;
      if (node.action.kind == ActionKind::kThrow)
        add_row(0, thread, node, "throws " + program_.remark_text(node.remark));
      else if (ending != Ending::kThrew)
        add_row(0, thread, node, describe_standstill(node.action, ending));
    }
    witness.lines = table_.lines();
    return witness;
  }

 private:
  void record(std::span<const Move> moves) {
    const Event* last_synchronization = nullptr;
    std::map<ThreadId, const Event*> starts;
    for (size_t i = 0; i < moves.size(); ++i) {
      Event& event = events_[i];
      event.move = moves[i];
      event.effect = *machine_.make(moves[i], [] { return std::span<const Step>(); });
      event.node = &behaviours_[moves[i].step.node];
      const Action& action = event.node->action;
      if (action.kind == ActionKind::kStore && !event.effect.stored) continue;  // It is told as its promise.
      unlisted_[moves[i].step.thread].push_back(&event);
      if (auto start = starts.extract(moves[i].step.thread)) event.follows = start.mapped();
      if (is_synchronization(action)) event.follows = std::exchange(last_synchronization, &event);
      if (action.kind == ActionKind::kStart) starts[action.location] = &event;
      if (!action.loads() && !action.stores()) continue;

      StoreOrder& order = orders_[action.location];
      Event* neighbour = event.effect.neighbour == 0 ? &order.initial : &events_[event.effect.neighbour - 1];
      if (action.loads()) event.source = neighbour;
      if (event.effect.stored)
        order.stores.insert(std::ranges::find(order.stores.rbegin(), order.stores.rend(), neighbour).base(), &event);
      else
        ++neighbour->unlisted_readers;
    }
    for (auto& [location, order] : orders_) {
      for (size_t rank = 0; Event * store : order.stores) store->rank = rank++;
    }
  }

  bool is_premature(const Event& event) {
    if (!event.effect.stored) return false;
    StoreOrder& order = orders_[event.node->action.location];
    while (order.stores[order.settled]->is_listed() && order.stores[order.settled]->unlisted_readers == 0)
      ++order.settled;
    return order.settled < event.rank;
  }

  // Stays with one thread for as long as it can.
  Event* choose_next() {
    Event* best = nullptr;
    auto cost = [&](const Event& event) {
      return std::pair(is_premature(event),
                       listed_.empty() || listed_.back()->move.step.thread != event.move.step.thread);
    };
    for (auto& [thread, events] : unlisted_) {
      if (events.empty()) continue;
      Event* event = events.front();
      if ((event->follows && !event->follows->is_listed()) || (event->source && !event->source->is_listed())) continue;
      if (!best || cost(*event) < cost(*best)) best = event;
    }
    return best;
  }

  void list(Event& event) {
    unlisted_[event.move.step.thread].pop_front();
    listed_.push_back(&event);
    event.line = listed_.size();
    if (!event.source && !event.effect.stored) return;
    const Event*& last = orders_[event.node->action.location].last_listed;
    if (last->rank > (event.effect.stored ? event.rank : event.source->rank))
      event.overtaker = last;
    else if (event.effect.stored)
      last = &event;
    if (!event.effect.stored) --event.source->unlisted_readers;
  }

  std::string mention(const Event& store) const {
    if (!store.node) return std::string(kInitialValue);
    return mention_store("of " + program_.value_text(store.node->action.location, *store.effect.stored),
                         program_.position_text(store.node->position), store.line);
  }

  std::string describe_access(const Event& event) const {
    const Action& action = event.node->action;
    std::string name = program_.location_name(action.location);
    auto value = [&](Value bits) { return program_.value_text(action.location, bits); };
    std::string text;
    if (action.kind == ActionKind::kLoad) {
      text = describe_load(name, value(event.effect.loaded), action.load_mode);
    } else if (action.kind == ActionKind::kStore) {
      text = describe_store(name, value(*event.effect.stored), action.store_mode);
    } else if (event.effect.stored) {
      text = describe_update(name, value(event.effect.loaded), value(*event.effect.stored), action.load_mode,
                             action.store_mode);
    } else {
      text = describe_failed_update(name, value(event.effect.loaded), action.load_mode,
                                    event.move.kind == Move::Kind::kSpurious);
    }
    if (event.move.kind == Move::Kind::kPromise) text += ", ahead of program order";
    if (!event.overtaker) return text;
    if (!event.source) return fmt::format("{}; overwritten by {}", text, mention(*event.overtaker));
    return text + describe_staleness(mention(*event.source), mention(*event.overtaker));
  }

  std::string describe(const Event& event) const {
    constexpr std::string_view kFences[] = {"acquire fence", "release fence", "full fence"};
    constexpr std::string_view kWakeUps[] = {"wakes", "times out", "is notified"};
    const Action& action = event.node->action;
    switch (action.kind) {
      case ActionKind::kFence: return std::string(kFences[static_cast<size_t>(action.fence)]);
      case ActionKind::kFreeze: return "ends a constructor, which freezes its final fields";
      case ActionKind::kLock: return "locks " + program_.location_name(action.location);
      case ActionKind::kUnlock: return "unlocks " + program_.location_name(action.location);
      case ActionKind::kWait: return "waits on " + program_.location_name(action.location);
      case ActionKind::kNotify: return "notifies " + program_.location_name(action.location);
      case ActionKind::kNotifyAll: return "notifies all on " + program_.location_name(action.location);
      case ActionKind::kWake:
      case ActionKind::kPark:
        return fmt::format("{}{}{}", action.kind == ActionKind::kPark ? "parks and " : "",
                           kWakeUps[event.move.step.result],
                           event.move.kind == Move::Kind::kSpurious ? " spuriously" : "");
      case ActionKind::kUnpark: return "unparks " + program_.thread_name(action.location);
      case ActionKind::kInterrupt: return "interrupts " + program_.thread_name(action.location);
      case ActionKind::kStart: return "starts " + program_.thread_name(action.location);
      default: return describe_access(event);
    }
  }

  std::string describe_standstill(const Action& action, Ending ending) const {
    if (action.kind == ActionKind::kPark) return "stays parked";
    if (action.kind == ActionKind::kWake) return "is never notified on " + program_.location_name(action.location);
    if (action.kind == ActionKind::kLock && (ending == Ending::kDeadlock || machine_.memory().word(action.location)))
      return "waits for the lock of " + program_.location_name(action.location);
    return "loops for ever";
  }

  void add_row(size_t step, ThreadId thread, const Behaviours::Node& node, std::string text) {
    table_.add(step, program_.thread_name(thread), program_.position_text(node.position), std::move(text));
  }

  const Behaviours& behaviours_;
  const Program& program_;
  Machine machine_;
  std::vector<Event> events_;  // A store's tag is its index plus one.
  std::map<Location, StoreOrder> orders_;
  std::map<ThreadId, std::deque<Event*>> unlisted_;
  std::vector<const Event*> listed_;
  StepTable table_;
};

}  // namespace

Witness explain(const Behaviours& behaviours, Machine first, std::span<const Move> moves, Ending ending) {
  return Narrator(behaviours, std::move(first), moves).tell(ending);
}

}  // namespace weft::model
