// A memory that behaves as weakly as Java allows. docs/memory-model.md states the same rules as axioms.
//
// A location keeps its stores in one order, and each thread *knows* some of them: its own, those that it has read in
// opaque mode or stronger, and all that was known to a thread that it has synchronised with.
//   - A plain load reads any store that no known store has overwritten, and learns nothing. A plain store overwrites
//     those that its thread knew; any other overwrites all before it.
//   - A stronger load reads the last known store or a later one. A new store goes anywhere after that one, but never
//     between an update and what it read.
//   - Volatile accesses and full fences happen in the order of the calls. They respect `ordered_`: the stores that
//     earlier volatile accesses touched, and all that earlier full fences knew.
//   - What a thread knew at the end of a constructor travels, as *frozen*, with the references that it stores. It is
//     known to accesses through final fields only. What it knew at a release fence travels the same way, as *fenced*,
//     and is known to whoever loads the reference.
//
// A set of stores is a word, whose bit i stands for `recent_[i]`. The oldest store of each location is known to all and
// needs no bit. forget() drops what nobody can read any more, so that a loop comes back to a state that it has been in.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "memory_model/action.h"

namespace weft::model {

class WeakMemory {
 public:
  // In a location's order, from 0 for the oldest that is kept. Good until the memory changes.
  using Position = uint32_t;
  // The caller's name for a store, 0 for an initial value. Later stores have greater ones. Not part of the state.
  using Tag = uint32_t;

  struct Candidate {
    Position position;
    Value value;
    bool is_known;
    bool is_updated;  // An update has read it, so no other may.
  };

  // What a load or an update may read, oldest first.
  void for_each_candidate(ThreadId thread, const Action& action, FunctionRef<void(Candidate)> visit) const;
  // What a store may directly follow, oldest first.
  void for_each_place(ThreadId thread, const Action& action, FunctionRef<void(Position)> visit) const;
  Tag tag_at(Location location, Position position) const;
  Position last_position(Location location) const { return range_of(location).count; }
  bool has_one_store(Location location) const { return range_of(location).count == 0; }

  // An update is a load and then, if it succeeds, a store after the same position.
  Value load(ThreadId thread, const Action& action, Position position);
  void store(ThreadId thread, const Action& action, Position after, Value value, Tag tag);
  void fence(ThreadId thread, Fence fence);
  void freeze(ThreadId thread);

  // A store that others may read before its thread gets to it. The thread must not touch the location, acquire or fence
  // until it keeps the promise.
  struct Promise {
    Location location;
    Value value;
    bool is_plain;
  };
  void promise(ThreadId thread, const Action& action, Position after, Tag tag);
  std::vector<Promise> promises_of(ThreadId thread) const;
  // False if the thread has promised nothing there.
  bool keep_promise(ThreadId thread, Location location);

  // A location that only synchronises, such as a monitor, is a word that starts at 0.
  Value word(Location location) const;
  void release(ThreadId thread, Location location, Value value);
  void acquire(ThreadId thread, Location location, Value value);

  void start_thread(ThreadId thread);
  void start_thread(ThreadId thread, ThreadId parent);
  void end_thread(ThreadId thread) { threads_[thread] = {}; }

  // The threads that may still access a location.
  struct Users {
    ThreadSet plain_loaders = 0;
    ThreadSet weak_users = 0;  // With an access that is not volatile.
    ThreadSet volatile_users = 0;
  };
  // Call after each store. False if, for lack of room, it dropped a store that was still readable. That loses
  // executions but invents none, and so does naming too few users.
  bool forget(FunctionRef<Users(Location)> users_of);
  // If so even after forget(), promises are in the way, and there must be no further store.
  bool is_overfull() const { return recent_.size() > kMaxRecentStores; }

  // These three are for a caller that keeps the last store of each location itself, and gives it as `initial`. They
  // lose executions but invent none.

  // Makes every thread know what this one does, about the locations that are `wanted`.
  void broadcast(ThreadId thread, FunctionRef<bool(Location)> wanted);
  // Makes every thread know every store.
  void settle();
  // Drops the locations that have one store and pass on no knowledge.
  void drop_idle_locations();
  bool is_settled() const { return recent_.empty(); }
  bool has_location(Location location) const { return find_cell(location) != nullptr; }

  // The last store of each location that has had one.
  void for_each_final_value(FunctionRef<void(Location, Value)> visit) const;
  // Leaves out the locations that no longer matter, and what only an acquire fence would use in all but `fencers`.
  uint64_t hash(FunctionRef<bool(Location)> matters, ThreadSet fencers) const;
  size_t size_in_bytes() const;

  static constexpr size_t kMaxRecentStores = 62;

 private:
  using Stores = uint64_t;

  struct View {
    void operator|=(const View& other) {
      known |= other.known;
      frozen |= other.frozen;
    }
    Stores known = 0, frozen = 0;
  };

  struct Store {
    Value value = 0;
    View released;
    Stores fenced = 0;
    Stores overwritten = 0;  // By a plain store.
    Location location = 0;
    Tag tag = 0;
    uint8_t promiser = 0;  // The thread plus one, until it keeps the promise.
    bool is_plain = false, is_update = false;
    bool overwrites_oldest = true;
  };

  struct Cell {
    Store oldest;
    View synchronized;  // What its volatile stores have released, or its word's.
  };

  struct ThreadViews {
    View current;
    View acquirable;  // By the next acquire fence.
    View at_fence;    // At the last release fence.
    Stores fenced = 0;
  };

  // Where a location's stores lie in `recent_`.
  struct Range {
    Stores all() const { return ((Stores{1} << count) - 1) << first; }
    uint32_t first, count;
  };

  // What a plain load may not read.
  struct Overwritten {
    Stores recent = 0;
    bool oldest = false;
  };

  Range range_of(Location location) const;
  const Cell* find_cell(Location location) const;
  Cell& cell(Location location, Value initial);
  Stores known_to(ThreadId thread, const Action& action, Range range) const;
  Position last_respected(ThreadId thread, const Action& action, Range range) const;
  Overwritten overwritten_by(Stores known, Range range) const;
  Stores with_overwritten(uint32_t index, Range range) const;
  uint32_t insert(ThreadId thread, const Action& action, Position after, Value value, Tag tag);
  bool is_oldest_needed(const Users& use, Range range) const;
  void drop_oldest(Range range);
  template <typename Change>
  void change_all_sets(Change change);

  std::vector<Cell> cells_;    // By location.
  std::vector<Store> recent_;  // By location, and then in its order.
  std::vector<ThreadViews> threads_;
  View ordered_;
};

}  // namespace weft::model
