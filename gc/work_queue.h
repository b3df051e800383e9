// A worker's pending tasks: a private stack, and one batch on offer to thieves.
//
// Pushing and popping use no atomics. Now and then the owner moves its oldest tasks, which lead to the largest
// subgraphs, into the batch. One word says who may touch it:
//   Empty -> Full     owner    after filling it
//   Full -> Taken     anyone   by CAS, the owner included; the winner copies it out
//   Taken -> Empty    winner
// Nobody waits: a thief that loses tries another queue, and an owner that finds the batch in use keeps its tasks.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "base/units.h"

namespace weft {

// Its meaning is the worker's; see gc/array_chunk.h for the one shared form.
using Task = uint64_t;

class WorkQueue {
 public:
  // The owner's.
  void push(Task task) {
    if (top_ == end_) [[unlikely]]
      make_room();
    *top_++ = task;
  }
  Task pop() { return *--top_; }
  bool is_empty() const { return top_ == bottom_; }
  size_t size() const { return static_cast<size_t>(top_ - bottom_); }
  // They are good until the next push.
  std::span<const Task> take_oldest(size_t count) { return {std::exchange(bottom_, bottom_ + count), count}; }
  // Offers up to half of the stack, unless the last offer still stands.
  void offer();
  // Moves the offer of `victim`, which may be this queue, to the stack.
  bool steal_from(WorkQueue& victim);

  // Anyone's. Relaxed: a hint, which steal_from() confirms.
  bool has_offer() const { return state_.load(std::memory_order_relaxed) == State::kFull; }

 private:
  enum class State { kEmpty, kFull, kTaken };
  static constexpr size_t kBatchCapacity = 256;

  void make_room();

  std::unique_ptr<Task[]> storage_;
  Task* bottom_ = nullptr;
  Task* top_ = nullptr;
  Task* end_ = nullptr;

  alignas(kCacheLineSize) std::atomic<State> state_ = State::kEmpty;
  size_t batch_size_ = 0;
  Task batch_[kBatchCapacity];
};

}  // namespace weft
