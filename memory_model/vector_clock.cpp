#include "memory_model/vector_clock.h"

#include <algorithm>
#include <utility>

#include "base/virtual_memory.h"

namespace weft {
namespace {

// A merged stamp is indirect, with a time that nobody has, and then its maker's number and count.
constexpr int kMergerShift = 41;
constexpr Stamp kMergedStamp = make_epoch(kIndirect, kStampTimeLimit / 2);
constexpr uint64_t kMergeCountLimit = uint64_t{1} << (kMergerShift - kStampTraceShift);

}  // namespace

[[gnu::always_inline]] inline uint32_t ClockSet::copy_single_release(Stamp release, Times& times) const {
  uint32_t number = clock_of(release), width = at(number)->history_.copy(ThreadClock::place_of(release), times);
  times[number] = std::max(times[number], time_of(release));
  return width;
}

uint32_t ClockSet::copy_release(Stamp release, Times& times) const {
  if (clock_of(release) != kIndirect) return copy_single_release(release, times);
  return at((release >> kMergerShift) & kIndirect)
      ->merges_.copy((release >> kStampTraceShift) % kMergeCountLimit, times);
}

ThreadClock::ThreadClock(ClockSet& set, uint32_t number, ReadLog& log)
    : epoch_(make_epoch(number, 1)), set_(set), log_(log), number_(number) {
  times_[number] = 1;
}

ThreadClock::~ThreadClock() { release_memory(&log_, sizeof(ReadLog)); }

[[gnu::always_inline]] inline void ThreadClock::join(std::span<const uint32_t> times) {
  if (number_ < times.size()) known_to_others_ = std::max(known_to_others_, times[number_]);
  join_times(times_.data(), times);
  has_learned_ = true;
}

void ThreadClock::learn(Stamp release) {
  Times times;
  join(std::span(times).first(set_.copy_single_release(release, times)));
}

void ThreadClock::learn_merged(Stamp release) {
  if (std::exchange(memo_for(release), release) == release) return;
  Times times;
  join(std::span(times).first(set_.copy_release(release, times)));
}

Stamp ThreadClock::merge(Stamp first, Stamp second) {
  Times one, other;
  std::span wider = std::span(one).first(set_.copy_release(first, one));
  std::span narrower = std::span(other).first(set_.copy_release(second, other));
  if (wider.size() < narrower.size()) std::swap(wider, narrower);
  join_times(wider.data(), narrower);
  return kMergedStamp | Stamp{number_} << kMergerShift | merges_.record(wider) % kMergeCountLimit << kStampTraceShift;
}

void ThreadClock::add_release(Shared<Stamp>& word, Stamp own) {
  bool is_latest = own == released_ && !has_learned_;
  // As in release_into().
  for (Stamp found = word.load_acquire();;) {
    bool is_own = is_release(found) && clock_of(found) == number_;
    if (is_own && found >= own) return;
    bool is_covered = is_own || !is_release(found) || (is_latest && (knows(found) || memo_for(found) == found));
    if (word.atomic().compare_exchange_strong(found, is_covered ? own : merge(found, own), std::memory_order_acq_rel))
      return;
  }
}

void ThreadClock::await_fence(Stamp release) {
  last_unfenced_ = release;
  Times times;
  uint32_t width = set_.copy_release(release, times);
  if (unfenced_.size() < width) unfenced_.resize(width);
  join_times(unfenced_.data(), std::span(times).first(width));
}

void ThreadClock::learn_unfenced() {
  if (std::exchange(last_unfenced_, 0) != 0) join(unfenced_);
  // Any fence before the write is at most its thread's last release before it.
  Stamp write = std::exchange(racing_write_, 0);
  const ThreadClock* writer = time_of(write) > 1 ? set_.at(clock_of(write)) : nullptr;
  if (writer)
    acquire(make_release(make_epoch(clock_of(write), time_of(write) - 1), writer->history_.newest_place(), 0));
}

ClockSet::~ClockSet() {
  for (const Shared<ThreadClock*>& clock : clocks_) delete clock.load_relaxed();
}

// One whose whole past is `known`.
ThreadClock* ClockSet::take_free(std::span<const uint32_t> known) {
  for (uint32_t number = 0; number < known.size(); ++number) {
    // Relaxed: take_back() acquires.
    Stamp last = known[number] != 0 ? at(number)->resting_.load(std::memory_order_relaxed) : 0;
    if (ThreadClock* clock = last != 0 && known[number] >= time_of(last) ? take_back(last) : nullptr) return clock;
  }
  return nullptr;
}

// They take turns, so that threads which follow each other closely stay unordered.
ThreadClock* ClockSet::take_any_free() {
  for (uint32_t tries = 0, count = width(); tries < 2 * count; ++tries) {
    ThreadClock* clock = at(next_to_take_.fetch_add(1, std::memory_order_relaxed) % count);
    // Relaxed: take_back() acquires.
    Stamp last = clock ? clock->resting_.load(std::memory_order_relaxed) : 0;
    if (last != 0 && take_back(last)) return clock;
  }
  return nullptr;
}

ThreadClock* ClockSet::take_new() {
  // Relaxed: see width().
  uint32_t number = width() < kIndirect ? count_.fetch_add(1, std::memory_order_relaxed) : kIndirect;
  std::byte* log = number < kIndirect ? reserve_memory(sizeof(ReadLog), Protection::kReadWrite) : nullptr;
  if (!log) return nullptr;
  auto* clock = new ThreadClock(*this, number, *reinterpret_cast<ReadLog*>(log));
  clocks_[number].store_release(clock);
  return clock;
}

ThreadClock* ClockSet::take(Stamp origin) {
  Times times;
  std::span known = std::span(times).first(is_release(origin) ? copy_release(origin, times) : 0);
  ThreadClock* clock = take_free(known);
  if (!clock && free_count_.load(std::memory_order_relaxed) >= static_cast<int32_t>(ample_)) clock = take_any_free();
  if (!clock) clock = take_new();
  if (!clock) clock = take_any_free();
  if (!clock) return nullptr;
  clock->join(known);
  clock->fenced_ = clock->last_unfenced_ = clock->racing_write_ = 0;
  clock->unfenced_.clear();
  return clock;
}

Stamp ClockSet::give_back(ThreadClock& clock) {
  Stamp last = clock.release();
  if (clock.is_spent()) return last;
  free_count_.fetch_add(1, std::memory_order_relaxed);
  // Pairs with the acquire in take_back(): hands the clock over.
  clock.resting_.store(last, std::memory_order_release);
  return last;
}

ThreadClock* ClockSet::take_back(Stamp last_release) {
  ThreadClock* clock = at(clock_of(last_release));
  if (!clock->resting_.compare_exchange_strong(last_release, 0, std::memory_order_acquire)) return nullptr;
  free_count_.fetch_sub(1, std::memory_order_relaxed);
  return clock;
}

}  // namespace weft
