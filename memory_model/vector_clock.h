// Happens-before, as vector clocks.
//
// A lock or a volatile variable holds no vector, only the stamp of its last release. The releasing clock remembers what
// it knew at each of its recent times, and whoever acquires the stamp looks that up. So nothing has to be freed when an
// object dies. Where a history no longer reaches back, a later vector stands in; and a thread may have to take over
// another's clock. Both add edges, which can hide a race but never make one up.
//
// Invariant: whoever has time t for a clock knows all that the clock knew when it released t.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "memory_model/shared.h"
#include "memory_model/stamp.h"

namespace weft {

class ClockSet;

// The last vectors that one clock has recorded, by ascending key, and the join of those before. Thread-safe.
class ClockHistory {
 public:
  static constexpr size_t kDepth = 64;

  void record(uint64_t key, std::span<const uint32_t> times);
  // Joins in the last one whose key is at most `key`.
  void join_into(uint32_t* times, uint64_t key);
  // Relaxed: it is at least the key that belongs to any stamp that the caller has acquired.
  uint64_t newest_key() const { return newest_key_.load_relaxed(); }

 private:
  struct Entry {
    uint64_t key = 0;
    std::vector<uint32_t> times;
  };
  class Guard;

  std::atomic<bool> is_busy_ = false;  // Guards the rest.
  Shared<uint64_t> newest_key_;
  size_t count_ = 0;
  std::array<Entry, kDepth> entries_;
  std::vector<uint32_t> forgotten_;
};

// Belongs to one thread at a time.
class ThreadClock {
 public:
  ThreadClock(ClockSet& set, uint32_t number);

  uint32_t number() const { return number_; }
  Stamp epoch() const { return make_epoch(number_, times_[number_]); }
  const uint32_t* times() const { return times_.data(); }
  // Never for an indirect stamp.
  bool knows(Stamp stamp) const { return times_[clock_of(stamp)] >= time_of(stamp); }
  // Its times are running out, and the thread must go on with another.
  bool is_spent() const { return times_[number_] >= kStampTimeLimit - kSpareTimes; }

  // The epoch, for an access that is about to be recorded.
  Stamp use_epoch() {
    has_accessed_ = true;
    return epoch();
  }
  // Ignores a stamp that is no release.
  void acquire(Stamp stamp) {
    if (!knows(stamp)) learn(stamp);
  }
  Stamp release();
  // Before the store. Earlier releases stay, as they do for a volatile variable (JLS 17.4.4).
  void release_into(Shared<Stamp>& word);

  // Opaque accesses order nothing but what fences on both sides make them.
  void release_fence() { fenced_ = release(); }
  void store_opaque(Shared<Stamp>& word);
  void load_opaque(Stamp stamp);
  void acquire_fence();

 private:
  friend class ClockSet;
  static constexpr uint32_t kSpareTimes = 64;
  using Times = std::array<uint32_t, kIndirect + 1>;

  void learn(Stamp stamp);
  Stamp merge(Stamp first, Stamp second);
  Stamp& memo_for(Stamp merged) { return known_merges_[(merged * 0x9e3779b97f4a7c15) >> 59]; }

  ClockSet& set_;
  const uint32_t number_;
  bool has_accessed_ = true, has_learned_ = false;
  Stamp released_ = 0, fenced_ = 0;
  uint64_t merge_count_ = 0;
  std::array<Stamp, 32> known_merges_{};
  std::vector<uint32_t> unfenced_;  // What the next acquire fence will learn.
  Stamp last_unfenced_ = 0;
  Times times_{};

  // Other threads use these.
  ClockHistory history_, merges_;
  std::atomic<Stamp> resting_ = 0;  // Its last release while it has no owner.
};

// Thread-safe.
class ClockSet {
 public:
  // Beyond `ample` clocks, a thread takes over any that is free. Every vector is as long as the clocks are many.
  explicit ClockSet(uint32_t ample = 128) : ample_(ample) {}
  ~ClockSet();

  // For a thread that begins after the release `origin`, or after nothing. Null if none is left.
  ThreadClock* take(Stamp origin);
  // Gives a clock up, and returns its last release. That as the origin gets it back, if nobody has used it meanwhile.
  Stamp give_back(ThreadClock& clock);
  ThreadClock* take_back(Stamp last_release);

 private:
  friend class ThreadClock;

  // Relaxed: it counts the clock of any stamp that the caller has acquired, and those that this knew.
  uint32_t width() const { return std::min(count_.load(std::memory_order_relaxed), kIndirect); }
  void join_release(uint32_t* times, Stamp release);
  ThreadClock* take_free(const uint32_t* known);

  const uint32_t ample_;
  std::atomic<uint32_t> count_ = 0, next_to_take_ = 0;
  std::array<Shared<ThreadClock*>, kIndirect> clocks_{};
};

}  // namespace weft
