#include "runtime/recording/line_queue.h"

#include <fmt/core.h>

#include <utility>

#include "base/log.h"

namespace weft {

void LineQueue::add(std::string_view line) {
  MutexLock lock(queue_mutex_);
  if (queued_.size() + line.size() <= capacity_)
    queued_ += line;
  else
    lost_++;
}

void LineQueue::write_out() {
  MutexLock file_lock(file_mutex_);
  uint64_t lost = 0;
  {
    MutexLock queue_lock(queue_mutex_);
    in_flight_.swap(queued_);
    lost = std::exchange(lost_, 0);
  }
  if (lost > 0) in_flight_ += fmt::format("lost\t{}\n", lost);
  write_fully(file_, in_flight_);
  in_flight_.clear();
}

}  // namespace weft
