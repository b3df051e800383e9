#include "memory_model/weak_memory.h"

#include <algorithm>
#include <span>

#include "base/check.h"

namespace weft::model {
namespace {

constexpr uint64_t store_bit(uint32_t index) { return uint64_t{1} << index; }

template <typename Test>
bool holds_for_all(uint64_t set, Test test) {
  for (; set != 0; set &= set - 1) {
    if (!test(static_cast<uint32_t>(std::countr_zero(set)))) return false;
  }
  return true;
}

}  // namespace

WeakMemory::Range WeakMemory::range_of(Location location) const {
  auto found = std::ranges::equal_range(recent_, location, {}, &Store::location);
  return {static_cast<uint32_t>(found.begin() - recent_.begin()), static_cast<uint32_t>(found.size())};
}

const WeakMemory::Cell* WeakMemory::find_cell(Location location) const {
  auto found = std::ranges::lower_bound(cells_, location, {}, [](const Cell& each) { return each.oldest.location; });
  return found != cells_.end() && found->oldest.location == location ? &*found : nullptr;
}

WeakMemory::Cell& WeakMemory::cell(Location location, Value initial) {
  auto found = std::ranges::lower_bound(cells_, location, {}, [](const Cell& each) { return each.oldest.location; });
  if (found != cells_.end() && found->oldest.location == location) return *found;
  return *cells_.insert(found, {.oldest = {.value = initial, .location = location}});
}

template <typename Change>
void WeakMemory::change_all_sets(Change change) {
  auto change_view = [&](View& view) {
    change(view.known);
    change(view.frozen);
  };
  auto change_store = [&](Store& store) {
    change_view(store.released);
    change(store.fenced);
    change(store.overwritten);
  };
  for (Cell& each : cells_) {
    change_store(each.oldest);
    change_view(each.synchronized);
  }
  for (Store& each : recent_) change_store(each);
  for (ThreadViews& each : threads_) {
    change_view(each.current);
    change_view(each.acquirable);
    change_view(each.at_fence);
    change(each.fenced);
  }
  change_view(ordered_);
}

WeakMemory::Stores WeakMemory::known_to(ThreadId thread, const Action& action, Range range) const {
  const View& view = threads_[thread].current;
  return (view.known | (action.through_final ? view.frozen : 0)) & range.all();
}

WeakMemory::Position WeakMemory::last_respected(ThreadId thread, const Action& action, Range range) const {
  Stores respected = known_to(thread, action, range) | (action.is_volatile() ? ordered_.known & range.all() : 0);
  return std::bit_width(respected >> range.first);
}

WeakMemory::Overwritten WeakMemory::overwritten_by(Stores known, Range range) const {
  Overwritten result;
  holds_for_all(known & range.all(), [&](uint32_t index) {
    result.recent |= with_overwritten(index, range) & ~store_bit(index);
    result.oldest |= recent_[index].overwrites_oldest;
    return true;
  });
  return result;
}

// To know a store is to know what it overwrote.
WeakMemory::Stores WeakMemory::with_overwritten(uint32_t index, Range range) const {
  const Store& store = recent_[index];
  return store_bit(index) | (store.is_plain ? store.overwritten : range.all() & (store_bit(index) - 1));
}

void WeakMemory::for_each_candidate(ThreadId thread, const Action& action, FunctionRef<void(Candidate)> visit) const {
  Range range = range_of(action.location);
  Stores known = known_to(thread, action, range);
  Overwritten hidden = action.is_plain_load() ? overwritten_by(known, range) : Overwritten();
  Position position = action.is_plain_load() ? Position{hidden.oldest} : last_respected(thread, action, range);
  for (; position <= range.count; ++position) {
    uint32_t next = range.first + position;
    bool is_updated = position < range.count && recent_[next].is_update;
    if (position == 0) {
      const Cell* found = find_cell(action.location);
      visit({0, found ? found->oldest.value : action.initial, true, is_updated});
    } else if (!(hidden.recent & store_bit(next - 1))) {
      visit({position, recent_[next - 1].value, (known & store_bit(next - 1)) != 0, is_updated});
    }
  }
}

void WeakMemory::for_each_place(ThreadId thread, const Action& action, FunctionRef<void(Position)> visit) const {
  Range range = range_of(action.location);
  for (Position position = last_respected(thread, action, range); position <= range.count; ++position) {
    if (position == range.count || !recent_[range.first + position].is_update) visit(position);
  }
}

WeakMemory::Tag WeakMemory::tag_at(Location location, Position position) const {
  if (position != 0) return recent_[range_of(location).first + position - 1].tag;
  const Cell* found = find_cell(location);
  return found ? found->oldest.tag : 0;
}

Value WeakMemory::load(ThreadId thread, const Action& action, Position position) {
  const Cell* found = find_cell(action.location);
  if (!found) return action.initial;
  Range range = range_of(action.location);
  ThreadViews& views = threads_[thread];
  const Store& source = position == 0 ? found->oldest : recent_[range.first + position - 1];
  Stores seen = position == 0 ? 0 : with_overwritten(range.first + position - 1, range);

  views.current.known |= known_to(thread, action, range);
  (action.is_plain_load() ? views.acquirable : views.current).known |= seen;
  (orders_other_accesses(action.load_mode) ? views.current : views.acquirable) |= source.released;
  if (action.load_mode == AccessMode::kVolatile) {
    views.current |= found->synchronized;
    ordered_.known |= seen;
  }
  if (action.is_reference) {
    views.current |= {source.fenced, source.released.frozen};
    views.fenced |= source.fenced;
  }
  return source.value;
}

// Returns the index of the new store, which nobody knows yet.
uint32_t WeakMemory::insert(ThreadId thread, const Action& action, Position after, Value value, Tag tag) {
  WEFT_CHECK(!is_overfull());
  const Cell& home = cell(action.location, action.initial);
  Range range = range_of(action.location);
  uint32_t index = range.first + after;
  ThreadViews& views = threads_[thread];
  views.current.known |= known_to(thread, action, range);

  Store store{.value = value, .location = action.location, .tag = tag};
  store.is_update = action.kind == ActionKind::kUpdate;
  store.is_plain = !store.is_update && action.store_mode == AccessMode::kPlain;
  if (store.is_plain) store.overwritten = views.current.known & range.all();
  store.released = orders_other_accesses(action.store_mode) ? views.current : views.at_fence;
  if (store.is_update) store.released |= (after == 0 ? home.oldest : recent_[index - 1]).released;
  if (action.is_reference) {
    store.released.frozen |= views.current.frozen;
    store.fenced = views.fenced;
  }
  recent_.insert(recent_.begin() + index, store);
  change_all_sets([below = store_bit(index) - 1](Stores& set) { set = (set & below) | (set & ~below) << 1; });
  return index;
}

void WeakMemory::store(ThreadId thread, const Action& action, Position after, Value value, Tag tag) {
  uint32_t index = insert(thread, action, after, value, tag);
  Stores made = with_overwritten(index, range_of(action.location));
  threads_[thread].current.known |= made;
  if (action.store_mode != AccessMode::kVolatile) return;
  cell(action.location, action.initial).synchronized |= threads_[thread].current;
  ordered_.known |= made;
}

void WeakMemory::fence(ThreadId thread, Fence fence) {
  ThreadViews& views = threads_[thread];
  if (fence != Fence::kRelease) views.current |= views.acquirable;
  if (fence == Fence::kFull) {
    views.current |= ordered_;
    ordered_ = views.current;
  }
  if (fence != Fence::kAcquire) {
    views.at_fence = views.current;
    views.fenced = views.current.known;
  }
}

void WeakMemory::freeze(ThreadId thread) { threads_[thread].current.frozen |= threads_[thread].current.known; }

void WeakMemory::promise(ThreadId thread, const Action& action, Position after, Tag tag) {
  uint32_t index = insert(thread, action, after, action.update.operand, tag);
  recent_[index].promiser = static_cast<uint8_t>(thread + 1);
}

std::vector<WeakMemory::Promise> WeakMemory::promises_of(ThreadId thread) const {
  std::vector<Promise> promises;
  for (const Store& store : recent_) {
    if (store.promiser == thread + 1) promises.push_back({store.location, store.value, store.is_plain});
  }
  return promises;
}

bool WeakMemory::keep_promise(ThreadId thread, Location location) {
  Range range = range_of(location);
  for (uint32_t index = range.first; index < range.first + range.count; ++index) {
    if (recent_[index].promiser != thread + 1) continue;
    recent_[index].promiser = 0;
    threads_[thread].current.known |= with_overwritten(index, range);
    return true;
  }
  return false;
}

Value WeakMemory::word(Location location) const {
  const Cell* found = find_cell(location);
  return found ? found->oldest.value : 0;
}

void WeakMemory::release(ThreadId thread, Location location, Value value) {
  Cell& home = cell(location, 0);
  home.oldest.value = value;
  home.synchronized |= threads_[thread].current;
}

void WeakMemory::acquire(ThreadId thread, Location location, Value value) {
  Cell& home = cell(location, 0);
  home.oldest.value = value;
  threads_[thread].current |= home.synchronized;
}

void WeakMemory::start_thread(ThreadId thread) {
  if (thread >= threads_.size()) threads_.resize(thread + 1);
}

void WeakMemory::start_thread(ThreadId thread, ThreadId parent) {
  start_thread(thread);
  threads_[thread].current = threads_[parent].current;
}

// Whether it would make a difference to `use` if the oldest store were gone and the next were known to all.
bool WeakMemory::is_oldest_needed(const Users& use, Range range) const {
  auto is_past_oldest = [&](uint32_t thread) {
    Stores known = threads_[thread].current.known;
    if (use.plain_loaders == 0)
      return ((use.weak_users & only(thread) ? known : known | ordered_.known) & range.all()) != 0;
    Overwritten hidden = overwritten_by(known, range);
    return ((known | hidden.recent) & store_bit(range.first)) && (hidden.oldest || !(use.plain_loaders & only(thread)));
  };
  return !holds_for_all(use.weak_users | use.volatile_users, is_past_oldest);
}

void WeakMemory::drop_oldest(Range range) {
  const Store& next = recent_[range.first];
  cell(next.location, 0).oldest = {next.value, next.released, next.fenced, 0, next.location, next.tag};
  for (Store& later : std::span(recent_).subspan(range.first + 1, range.count - 1))
    later.overwrites_oldest = !later.is_plain || (later.overwritten & store_bit(range.first));
  recent_.erase(recent_.begin() + range.first);
  change_all_sets([below = store_bit(range.first) - 1](Stores& set) { set = (set & below) | (set >> 1 & ~below); });
}

bool WeakMemory::forget(FunctionRef<Users(Location)> users_of) {
  for (uint32_t first = 0; first < recent_.size();) {
    Range range = range_of(recent_[first].location);
    Users use = users_of(recent_[first].location);
    for (; range.count != 0 && !recent_[first].promiser && !is_oldest_needed(use, range); --range.count)
      drop_oldest(range);
    first += range.count;
  }
  if (!is_overfull()) return true;

  auto age = [&](const Store& store) {
    bool can_go = !store.promiser && (&store == recent_.data() || (&store)[-1].location != store.location);
    return std::pair(!can_go, store.tag);
  };
  const Store& victim = *std::ranges::min_element(recent_, {}, age);
  if (!age(victim).first) drop_oldest(range_of(victim.location));
  return false;
}

void WeakMemory::broadcast(ThreadId thread, FunctionRef<bool(Location)> wanted) {
  for (uint32_t first = 0; first < recent_.size();) {
    Range range = range_of(recent_[first].location);
    if (wanted(recent_[first].location)) {
      for (; (threads_[thread].current.known & range.all()) != 0; --range.count) drop_oldest(range);
    }
    first += range.count;
  }
}

void WeakMemory::settle() {
  cells_.clear();
  recent_.clear();
  std::ranges::fill(threads_, ThreadViews());
  ordered_ = {};
}

void WeakMemory::drop_idle_locations() {
  std::erase_if(cells_, [&](const Cell& each) {
    View passed_on = each.synchronized;
    passed_on |= each.oldest.released;
    return (passed_on.known | passed_on.frozen | each.oldest.fenced) == 0 && has_one_store(each.oldest.location);
  });
}

void WeakMemory::for_each_final_value(FunctionRef<void(Location, Value)> visit) const {
  for (const Cell& each : cells_) {
    Range range = range_of(each.oldest.location);
    const Store& last = range.count == 0 ? each.oldest : recent_[range.first + range.count - 1];
    if (last.tag != 0) visit(last.location, last.value);
  }
}

uint64_t WeakMemory::hash(FunctionRef<bool(Location)> matters, ThreadSet fencers) const {
  auto of_view = [](const View& view) { return view.frozen ? mix(view.known, view.frozen) : view.known; };
  auto of_store = [&](const Store& store) {
    uint64_t kind = uint64_t{store.location} << 32 | store.promiser << 3 | store.is_plain << 2 | store.is_update << 1 |
                    store.overwrites_oldest;
    uint64_t hash = mix(mix(mix(0, kind), store.value), of_view(store.released));
    return store.fenced | store.overwritten ? mix(mix(hash, store.fenced), store.overwritten) : hash;
  };
  uint64_t hash = mix(0, of_view(ordered_));
  for (const Cell& each : cells_) {
    if (matters(each.oldest.location)) hash = mix(hash, mix(of_store(each.oldest), of_view(each.synchronized)));
  }
  for (const Store& each : recent_) hash = mix(hash, of_store(each));
  for (ThreadId thread = 0; const ThreadViews& each : threads_) {
    View fenced_in = each.current;
    if (fencers & only(thread++)) fenced_in |= each.acquirable;
    hash = mix(hash,
               mix(mix(mix(mix(0, of_view(each.current)), of_view(fenced_in)), of_view(each.at_fence)), each.fenced));
  }
  return hash;
}

size_t WeakMemory::size_in_bytes() const {
  return cells_.size() * sizeof(Cell) + recent_.size() * sizeof(Store) + threads_.size() * sizeof(ThreadViews);
}

}  // namespace weft::model
