#include "memory_model/vector_clock.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace weft {
namespace {

// A merged stamp is indirect, with a time that nobody has, and then its maker's number and count.
constexpr int kMergerShift = 41;
constexpr Stamp kMergedStamp = make_epoch(kIndirect, kStampTimeLimit / 2);
constexpr uint64_t kMergeCountLimit = uint64_t{1} << (kMergerShift - kStampTraceShift);

void join_times(uint32_t* into, std::span<const uint32_t> times) {
  for (size_t i = 0; i < times.size(); ++i) into[i] = std::max(into[i], times[i]);
}

}  // namespace

// Nobody does more than copy a vector under it.
class ClockHistory::Guard {
 public:
  explicit Guard(ClockHistory& history) : is_busy_(history.is_busy_) {
    constexpr int kSpins = 100;
    // Pairs with the release below.
    for (int tries = 0; is_busy_.exchange(true, std::memory_order_acquire); ++tries)
      tries < kSpins ? __builtin_ia32_pause() : std::this_thread::yield();
  }
  ~Guard() { is_busy_.store(false, std::memory_order_release); }
  Guard(const Guard&) = delete;

 private:
  std::atomic<bool>& is_busy_;
};

void ClockHistory::record(uint64_t key, std::span<const uint32_t> times) {
  Guard guard(*this);
  Entry& entry = entries_[count_++ % kDepth];
  if (forgotten_.size() < entry.times.size()) forgotten_.resize(entry.times.size());
  join_times(forgotten_.data(), entry.times);
  entry.key = key;
  entry.times.assign(times.begin(), times.end());
  newest_key_.store_relaxed(key);
}

void ClockHistory::join_into(uint32_t* times, uint64_t key) {
  Guard guard(*this);
  for (size_t age = 1; age <= std::min(count_, kDepth); ++age) {
    const Entry& entry = entries_[(count_ - age) % kDepth];
    if (entry.key <= key) return join_times(times, entry.times);
  }
  join_times(times, forgotten_);
}

ThreadClock::ThreadClock(ClockSet& set, uint32_t number) : set_(set), number_(number) { times_[number] = 1; }

void ThreadClock::learn(Stamp stamp) {
  if (!is_release(stamp)) return;
  if (clock_of(stamp) == kIndirect && std::exchange(memo_for(stamp), stamp) == stamp) return;
  set_.join_release(times_.data(), stamp);
  has_learned_ = true;
}

Stamp ThreadClock::release() {
  if (!has_accessed_ && !has_learned_) return released_;
  if (has_learned_) history_.record(times_[number_], std::span(times_).first(set_.width()));
  has_accessed_ = has_learned_ = false;
  released_ = epoch();
  ++times_[number_];
  return released_;
}

Stamp ThreadClock::merge(Stamp first, Stamp second) {
  // Both were acquired before the width is read, so neither reaches beyond it.
  uint32_t width = set_.width();
  thread_local std::vector<uint32_t> times(kIndirect);
  std::fill_n(times.begin(), width, 0);
  set_.join_release(times.data(), first);
  set_.join_release(times.data(), second);
  merges_.record(++merge_count_, std::span(times).first(set_.width()));
  return kMergedStamp | Stamp{number_} << kMergerShift | merge_count_ % kMergeCountLimit << kStampTraceShift;
}

void ThreadClock::release_into(Shared<Stamp>& word) {
  Stamp own = release();
  // These pair with the acquiring load of whoever uses the word next, and publish the histories.
  Stamp found = word.load_acquire();
  while (found != own) {
    bool is_covered = !is_release(found) || knows(found) || memo_for(found) == found;
    if (word.atomic().compare_exchange_strong(found, is_covered ? own : merge(found, own), std::memory_order_acq_rel))
      return;
  }
}

void ThreadClock::store_opaque(Shared<Stamp>& word) {
  if (fenced_ == 0) return;
  // As in release_into().
  Stamp found = word.load_acquire();
  for (;;) {
    bool is_own = is_release(found) && clock_of(found) == number_;
    if (is_own && found >= fenced_) return;
    Stamp next = is_own || !is_release(found) ? fenced_ : merge(found, fenced_);
    if (word.atomic().compare_exchange_strong(found, next, std::memory_order_acq_rel)) return;
  }
}

void ThreadClock::load_opaque(Stamp stamp) {
  if (knows(stamp) || !is_release(stamp) || std::exchange(last_unfenced_, stamp) == stamp) return;
  unfenced_.resize(kIndirect);
  set_.join_release(unfenced_.data(), stamp);
}

void ThreadClock::acquire_fence() {
  if (std::exchange(last_unfenced_, 0) == 0) return;
  join_times(times_.data(), std::span(unfenced_).first(set_.width()));
  has_learned_ = true;
}

ClockSet::~ClockSet() {
  for (const Shared<ThreadClock*>& clock : clocks_) delete clock.load_relaxed();
}

void ClockSet::join_release(uint32_t* times, Stamp release) {
  bool is_merged = clock_of(release) == kIndirect;
  uint32_t number = is_merged ? (release >> kMergerShift) & kIndirect : clock_of(release);
  // Relaxed: the stamp was acquired.
  ThreadClock& source = *clocks_[number].load_relaxed();
  if (is_merged) return source.merges_.join_into(times, (release >> kStampTraceShift) % kMergeCountLimit);
  if (times[number] >= time_of(release)) return;
  if (times[number] < source.history_.newest_key()) source.history_.join_into(times, time_of(release));
  times[number] = std::max(times[number], time_of(release));
}

// One whose whole past is `known`, or else any.
ThreadClock* ClockSet::take_free(const uint32_t* known) {
  uint32_t count = width();
  // Relaxed: it only spreads the choice.
  uint32_t first = known ? 0 : next_to_take_.fetch_add(1, std::memory_order_relaxed);
  for (uint32_t i = 0; i < count; ++i) {
    uint32_t number = (first + i) % count;
    if (known && known[number] == 0) continue;
    // Pairs with the release in take().
    ThreadClock* clock = clocks_[number].load_acquire();
    // Relaxed: take_back() acquires.
    Stamp last = clock ? clock->resting_.load(std::memory_order_relaxed) : 0;
    if (last != 0 && (!known || known[number] >= time_of(last)) && take_back(last)) return clock;
  }
  return nullptr;
}

ThreadClock* ClockSet::take(Stamp origin) {
  ThreadClock::Times known{};
  if (is_release(origin)) join_release(known.data(), origin);
  ThreadClock* clock = take_free(known.data());
  if (!clock && width() >= ample_) clock = take_free(nullptr);
  if (!clock) {
    // Relaxed: see width().
    uint32_t number = width() < kIndirect ? count_.fetch_add(1, std::memory_order_relaxed) : kIndirect;
    if (number >= kIndirect) return nullptr;
    clock = new ThreadClock(*this, number);
    clocks_[number].store_release(clock);
  }
  join_times(clock->times_.data(), std::span(known).first(width()));
  clock->has_learned_ = true;
  clock->fenced_ = clock->last_unfenced_ = 0;
  clock->unfenced_.clear();
  return clock;
}

Stamp ClockSet::give_back(ThreadClock& clock) {
  Stamp last = clock.release();
  // Pairs with the acquire in take_back(): hands the clock over.
  if (!clock.is_spent()) clock.resting_.store(last, std::memory_order_release);
  return last;
}

ThreadClock* ClockSet::take_back(Stamp last_release) {
  // Relaxed: the stamp was acquired.
  ThreadClock* clock = clocks_[clock_of(last_release)].load_relaxed();
  return clock->resting_.compare_exchange_strong(last_release, 0, std::memory_order_acquire) ? clock : nullptr;
}

}  // namespace weft
