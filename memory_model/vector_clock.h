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
#include <span>
#include <vector>

#include "memory_model/clock_history.h"
#include "memory_model/read_log.h"

namespace weft {

class ThreadClock;

// Thread-safe.
class ClockSet {
 public:
  // Once `ample` clocks are free, a thread takes over any of them. Every vector is as long as the clocks are many.
  explicit ClockSet(uint32_t ample = 128) : ample_(ample) {}
  ~ClockSet();

  // For a thread that begins after the release `origin`, or after nothing. Null if none is left.
  ThreadClock* take(Stamp origin);
  // Gives a clock up, and returns its last release. That as the origin gets it back, if nobody has used it meanwhile.
  Stamp give_back(ThreadClock& clock);
  ThreadClock* take_back(Stamp last_release);

  // Relaxed: it counts the clock of any stamp that the caller has acquired, and those that this knew.
  uint32_t width() const { return std::min(count_.load(std::memory_order_relaxed), kIndirect); }
  // Null while it is being made. Pairs with the release in take().
  ThreadClock* at(uint32_t number) const { return clocks_[number].load_acquire(); }

 private:
  friend class ThreadClock;

  // These give the vector that a release stands for, and return its length. The first is not for a merged one.
  uint32_t copy_single_release(Stamp release, Times& times) const;
  uint32_t copy_release(Stamp release, Times& times) const;
  ThreadClock* take_free(std::span<const uint32_t> known);
  ThreadClock* take_any_free();
  ThreadClock* take_new();

  const uint32_t ample_;
  std::atomic<uint32_t> count_ = 0;
  std::array<Shared<ThreadClock*>, kIndirect> clocks_{};
  // Relaxed, both: they only guide the choice.
  alignas(64) std::atomic<int32_t> free_count_ = 0;
  std::atomic<uint32_t> next_to_take_ = 0;
};

// Belongs to one thread at a time.
class ThreadClock {
 public:
  ThreadClock(ClockSet& set, uint32_t number, ReadLog& log);
  ~ThreadClock();

  const ClockSet& set() const { return set_; }
  ReadLog& read_log() const { return log_; }
  uint32_t number() const { return number_; }
  Stamp epoch() const { return epoch_; }
  const uint32_t* times() const { return times_.data(); }
  // Never for an indirect stamp.
  bool knows(Stamp stamp) const { return times_[clock_of(stamp)] >= time_of(stamp); }
  // Its times are running out, and the thread must go on with another.
  bool is_spent() const { return time_of(epoch_) >= kStampTimeLimit - kSpareTimes; }

  // The epoch, for an access that is about to be recorded.
  Stamp use_epoch() {
    has_accessed_ = true;
    return epoch_;
  }

  // Ignores a stamp that is no release.
  [[gnu::always_inline]] void acquire(Stamp stamp) {
    if (knows(stamp) || !is_release(stamp)) return;
    uint32_t source = clock_of(stamp);
    if (source == kIndirect) [[unlikely]]
      return learn_merged(stamp);
    if (times_[source] < time_of(stamp) - quiet_time_of(stamp)) return learn(stamp);
    times_[source] = time_of(stamp);
    has_learned_ = true;
  }

  [[gnu::always_inline]] Stamp release() {
    if (!has_accessed_ && !has_learned_) return released_;
    uint32_t time = time_of(epoch_);
    if (has_learned_) {
      place_ = history_.record(time, std::span(times_).first(set_.width()), number_, known_to_others_);
      recorded_time_ = time;
    }
    has_accessed_ = has_learned_ = false;
    released_ = make_release(epoch_, place_, time - recorded_time_);
    epoch_ += make_epoch(0, 1);
    times_[number_] = time + 1;
    return released_;
  }

  // Before the store. Earlier releases stay, as they do for a volatile variable (JLS 17.4.4).
  [[gnu::always_inline]] void release_into(Shared<Stamp>& word) {
    // These pair with the acquiring load of whoever uses the word next, and publish the histories.
    Stamp own = release(), found = word.load_acquire();
    if (found == own || (knows(found) && word.atomic().compare_exchange_strong(found, own, std::memory_order_acq_rel)))
      return;
    add_release(word, own);
  }

  // Before an atomic update: an acquire, and then a release.
  [[gnu::always_inline]] void update(Shared<Stamp>& word) {
    // As in release_into().
    for (Stamp found = word.load_acquire();;) {
      acquire(found);
      Stamp own = release();
      if (found == own || word.atomic().compare_exchange_strong(found, own, std::memory_order_acq_rel)) return;
      if (is_spent()) [[unlikely]]
        return add_release(word, own);
    }
  }

  // Opaque accesses order nothing but what fences on both sides make them. Nor do plain ones that race.
  void release_fence() { fenced_ = release(); }
  void store_opaque(Shared<Stamp>& word) {
    if (fenced_ != 0) add_release(word, fenced_);
  }
  void load_opaque(Stamp stamp) {
    if (!knows(stamp) && is_release(stamp) && stamp != last_unfenced_) await_fence(stamp);
  }
  void load_racily(Stamp write) { racing_write_ = write; }
  void acquire_fence() {
    if ((last_unfenced_ | racing_write_) != 0) learn_unfenced();
  }

 private:
  friend class ClockSet;
  static constexpr uint32_t kSpareTimes = 64;

  // In place of a trace, a release has the place of its vector in the history, and for how long at least its clock had
  // learned nothing. Who knows a time of the clock from that stretch need not look the vector up.
  static Stamp make_release(Stamp epoch, uint32_t place, uint32_t quiet_time) {
    quiet_time = std::min(quiet_time, kStampTraceLimit / ClockHistory::kDepth - 1);
    return make_access(epoch, quiet_time * ClockHistory::kDepth + place, 0);
  }
  static uint32_t place_of(Stamp release) { return trace_of(release) % ClockHistory::kDepth; }
  static uint32_t quiet_time_of(Stamp release) { return trace_of(release) / ClockHistory::kDepth; }

  WEFT_KEEPS_REGISTERS void learn(Stamp release);
  WEFT_KEEPS_REGISTERS void learn_merged(Stamp release);
  WEFT_KEEPS_REGISTERS void add_release(Shared<Stamp>& word, Stamp own);
  WEFT_KEEPS_REGISTERS void await_fence(Stamp release);
  WEFT_KEEPS_REGISTERS void learn_unfenced();
  void join(std::span<const uint32_t> times);
  Stamp merge(Stamp first, Stamp second);
  Stamp& memo_for(Stamp merged) { return known_merges_[(merged * 0x9e3779b97f4a7c15) >> 59]; }

  Times times_{};
  Stamp epoch_, released_ = 0;
  bool has_accessed_ = true, has_learned_ = false;
  uint32_t place_ = 0, recorded_time_ = 0;  // Of the newest vector in the history.
  // The latest of its own times that the releases it has acquired knew. Its history has that in place of the time of
  // each release, so a later vector that stands in does not bring this thread's later accesses with it.
  uint32_t known_to_others_ = 0;
  Stamp fenced_ = 0, last_unfenced_ = 0, racing_write_ = 0;
  std::vector<uint32_t> unfenced_;  // What the next acquire fence will learn.
  std::array<Stamp, 32> known_merges_{};

  // Other threads use these.
  alignas(64) ClockSet& set_;
  ReadLog& log_;
  const uint32_t number_;
  ClockHistory history_;
  MergeHistory merges_;
  std::atomic<Stamp> resting_ = 0;  // Its last release while it has no owner.
};

}  // namespace weft
