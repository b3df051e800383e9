#include "gc/work_queue.h"

#include <algorithm>

namespace weft {

void WorkQueue::offer() {
  // Pairs with the release in steal_from(): the last thief has finished reading the batch.
  if (size() < 2 || state_.load(std::memory_order_acquire) != State::kEmpty) return;
  batch_size_ = std::min(size() / 2, kBatchCapacity);
  std::copy_n(bottom_, batch_size_, batch_);
  bottom_ += batch_size_;
  // Pairs with the acquire in steal_from(): publishes the batch and the objects that its tasks point into.
  state_.store(State::kFull, std::memory_order_release);
}

bool WorkQueue::steal_from(WorkQueue& victim) {
  State full = State::kFull;
  // Pairs with the release in offer().
  if (!victim.has_offer() || !victim.state_.compare_exchange_strong(full, State::kTaken, std::memory_order_acquire,
                                                                    std::memory_order_relaxed)) {
    return false;
  }
  for (size_t i = 0; i < victim.batch_size_; ++i) push(victim.batch_[i]);
  // Pairs with the acquire in offer().
  victim.state_.store(State::kEmpty, std::memory_order_release);
  return true;
}

void WorkQueue::make_room() {
  constexpr size_t kLeastCapacity = 1024;
  size_t count = size(), capacity = std::max(2 * count, kLeastCapacity);
  auto storage = std::make_unique_for_overwrite<Task[]>(capacity);
  std::copy_n(bottom_, count, storage.get());
  storage_ = std::move(storage);
  bottom_ = storage_.get();
  top_ = bottom_ + count;
  end_ = bottom_ + capacity;
}

}  // namespace weft
