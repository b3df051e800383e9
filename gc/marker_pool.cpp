#include "gc/marker_pool.h"

#include <algorithm>

namespace weft {
namespace {

constexpr size_t kMostTasksPerRefill = 128, kTasksBetweenChecks = 256, kMostWaitingBuffers = 8;
constexpr int kSociableSlices = 16;

}  // namespace

MarkerPool::MarkerPool(Factory make_marker, BarrierLog<Ref>& reported)
    : make_marker_(std::move(make_marker)), reported_(reported), seeder_(make_marker_()) {}

Marker* MarkerPool::borrow() {
  MutexLock lock(mutex_);
  if (spare_.size() < all_.size()) sociable_slices_ = kSociableSlices;
  if (is_lent_alone_ || (tasks_.empty() && reported_.backlog() == 0)) return nullptr;
  if (spare_.empty()) {
    spare_.push_back(all_.emplace_back(make_marker_()).get());
    spare_.back()->discovered.is_open = seeder_->discovered.is_open;
  }
  Marker* marker = spare_.back();
  spare_.pop_back();
  marker->is_alone = is_lent_alone_ = sociable_slices_ == 0;
  if (sociable_slices_ > 0) --sociable_slices_;
  return marker;
}

void MarkerPool::expect_company() {
  MutexLock lock(mutex_);
  sociable_slices_ = kSociableSlices;
}

bool MarkerPool::refill(Marker& marker) {
  {
    MutexLock lock(mutex_);
    size_t count = std::min(marker.is_alone ? tasks_.size() : (tasks_.size() + 1) / 2, kMostTasksPerRefill);
    for (Task task : std::span(tasks_).last(count)) marker.queue.push(task);
    tasks_.resize(tasks_.size() - count);
    is_starved_.store(tasks_.empty(), std::memory_order_relaxed);
    if (count > 0) return true;
  }
  return take_reported(marker);
}

bool MarkerPool::take_reported(Marker& marker) {
  BarrierLog<Ref>::Buffer reported = reported_.take();
  for (Ref object : reported) marker.reach(object);
  return !reported.empty();
}

void MarkerPool::put_back(WorkQueue& queue, size_t count) {
  std::span<const Task> oldest = queue.take_oldest(count);
  tasks_.insert(tasks_.end(), oldest.begin(), oldest.end());
  is_starved_.store(tasks_.empty(), std::memory_order_relaxed);
}

bool MarkerPool::work(FunctionRef<bool()> must_stop) {
  Marker* marker = borrow();
  if (!marker) return false;
  // The first steps are short, for a caller that has only microseconds.
  for (size_t step = 16; !marker->queue.is_empty() || refill(*marker); step = std::min(2 * step, kTasksBetweenChecks)) {
    marker->drain(step);
    if (must_stop()) break;
    // An object is reported again and again until it has been marked, so a long log must not wait for its turn.
    if (reported_.backlog() > kMostWaitingBuffers) take_reported(*marker);
    if (!marker->is_alone && marker->queue.size() > 1 && is_starved_.load(std::memory_order_relaxed)) {
      MutexLock lock(mutex_);
      put_back(marker->queue, marker->queue.size() / 2);
    }
  }
  MutexLock lock(mutex_);
  put_back(marker->queue, marker->queue.size());
  spare_.push_back(marker);
  is_lent_alone_ = false;
  return true;
}

bool MarkerPool::is_drained() {
  MutexLock lock(mutex_);
  return tasks_.empty() && spare_.size() == all_.size() && reported_.backlog() == 0;
}

void MarkerPool::sow() {
  MutexLock lock(mutex_);
  put_back(seeder_->queue, seeder_->queue.size());
}

std::vector<Marker*> MarkerPool::markers() {
  MutexLock lock(mutex_);
  std::vector<Marker*> markers = spare_;
  markers.push_back(seeder_.get());
  return markers;
}

}  // namespace weft
