#include "memory_model/promises.h"

#include <algorithm>

namespace weft::model {
namespace {

// What a later store may overtake: nothing that teaches the thread about other locations, and no fence.
bool can_be_overtaken(const Action& action) {
  if (action.through_final) return false;
  if (action.kind == ActionKind::kLoad) return !orders_other_accesses(action.load_mode) && !action.is_reference;
  return action.kind == ActionKind::kStore || action.kind == ActionKind::kUnlock;
}

}  // namespace

bool is_worth_overtaking(const Action& action) {
  return can_be_overtaken(action) && (action.loads() || action.is_volatile());
}

const Action* Lookahead::last_overtaken(Location location, bool stores_only) const {
  for (size_t i = steps_.size(); i-- > first_overtaken_;) {
    const Action& action = behaviours_[steps_[i].node].action;
    if (action.location == location && (action.stores() || !stores_only)) return &action;
  }
  return nullptr;
}

// Whether some run from `node` keeps the remaining promises. It notes the stores on such runs that may come early too.
bool Lookahead::run_from(NodeId node, size_t promises_left, uint64_t new_objects) {
  const Action& action = behaviours_[node].action;
  std::span<const Step> overtaken = std::span(steps_).subspan(first_overtaken_);
  if ((promises_left == 0 && wanted_.empty()) || !can_be_overtaken(action) || overtaken.size() > kMaxOvertaken ||
      std::ranges::count(overtaken, node, &Step::node) != 0)
    return promises_left == 0;

  if (!overtaken.empty()) new_objects |= action.new_objects;
  bool is_first_there = !last_overtaken(action.location, false);
  bool may_be_early = is_first_there && action.stores() && !orders_other_accesses(action.store_mode);
  bool is_new_promise = may_be_early && !overtaken.empty() && std::ranges::count(wanted_, action.location) != 0 &&
                        !(action.is_reference && (new_objects & object_bit(action.update.operand)));
  size_t left_after = promises_left;
  if (auto promise = std::ranges::find(promises_, action.location, &WeakMemory::Promise::location);
      is_first_there && promise != promises_.end()) {
    if (!may_be_early || promise->value != action.update.operand ||
        promise->is_plain != (action.store_mode == AccessMode::kPlain))
      return false;
    --left_after;
    is_new_promise = false;
  }

  bool keeps = false;
  auto go_on = [&](Value result) {
    steps_.push_back({thread_, node, result});
    keeps |= run_from(behaviours_.node_after(history_, steps_), left_after, new_objects);
    steps_.pop_back();
  };
  if (!action.loads()) {
    go_on(0);
  } else if (const Action* own = last_overtaken(action.location, true)) {
    go_on(own->update.operand);
  } else {
    memory_.for_each_candidate(thread_, action, [&](WeakMemory::Candidate candidate) {
      if (candidate.is_known) go_on(candidate.value);
    });
  }
  if (keeps && is_new_promise && std::ranges::count(found_, node) == 0) found_.push_back(node);
  return keeps;
}

std::vector<NodeId> Lookahead::find_early_stores(NodeId from, std::span<const Location> wanted) {
  wanted_ = wanted;
  run_from(from, promises_.size(), 0);
  return std::move(found_);
}

bool Lookahead::keeps_promises(const Step& last, NodeId node) {
  steps_ = {last};
  first_overtaken_ = 1;
  return run_from(node, promises_.size(), 0);
}

}  // namespace weft::model
