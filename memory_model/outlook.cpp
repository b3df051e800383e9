#include "memory_model/outlook.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace weft::model {

const Outlook::Future Outlook::kAnything{kAll, kAll, kAll, kAll, kAll, true};

void Outlook::Future::operator|=(const Future& other) {
  plain_loads |= other.plain_loads;
  weak_accesses |= other.weak_accesses;
  volatile_accesses |= other.volatile_accesses;
  reads |= other.reads;
  stores |= other.stores;
  has_acquire_fence |= other.has_acquire_fence;
}

Outlook::Future Outlook::future_of(const Action& action, const Program& program) {
  Future future{.has_acquire_fence = action.kind == ActionKind::kFence && action.fence != Fence::kRelease};
  bool is_lock = action.kind == ActionKind::kLock;
  if (!action.loads() && !action.stores() && !is_lock) return future;
  if (action.location >= places_.size()) places_.resize(action.location + 1);
  Place& place = places_[action.location];
  if (place.bit == 0)
    place = {Locations{1} << bits_given_++ % (8 * sizeof(Locations)), program.is_judged(action.location)};
  (action.is_volatile() ? future.volatile_accesses : future.weak_accesses) = place.bit;
  if (action.is_plain_load()) future.plain_loads = place.bit;
  if (action.loads() || is_lock) future.reads = place.bit;
  if (action.stores()) future.stores = place.bit;
  return future;
}

Outlook::Outlook(const Behaviours& behaviours) {
  for (NodeId node = 0; node < behaviours.node_count(); ++node)
    futures_.push_back(future_of(behaviours[node].action, behaviours.program()));
  std::vector<std::pair<NodeId, NodeId>> edges;
  behaviours.for_each_edge([&](NodeId from, NodeId to) { edges.emplace_back(from, to); });
  // Most edges lead to a later node, so in this order few rounds are needed.
  std::ranges::sort(edges, std::greater());
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (auto [from, to] : edges) {
      Future before = futures_[from];
      futures_[from] |= futures_[to];
      has_grown |= futures_[from] != before;
    }
  }
}

// Nodes are only ever added, so the two number their locations alike.
bool Outlook::is_confirmed_by(const Outlook& later) const {
  for (Location location = 0; location < places_.size(); ++location) {
    if (is_known(location) && places_[location].is_judged != later.places_[location].is_judged) return false;
  }
  return std::equal(futures_.begin(), futures_.end(), later.futures_.begin());
}

}  // namespace weft::model
