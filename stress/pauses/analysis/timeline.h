#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/clock.h"

namespace weft::pauses {

// The value of highest rank in each of a fixed number of slots of time. When the run outgrows them they double in
// width, so a run of any length fits and no peak is averaged away.
template <typename T>
class Timeline {
 public:
  struct Entry {
    int64_t time, rank;
    T value;
  };

  explicit Timeline(size_t slots) : slots_(slots) {}

  // `time` counts from the run's start.
  void add(int64_t time, int64_t rank, const T& value) {
    while (time / width_ >= static_cast<int64_t>(slots_.size())) widen();
    std::optional<Entry>& slot = slots_[time < 0 ? 0 : time / width_];
    if (!slot || rank > slot->rank) slot = Entry{time, rank, value};
  }

  // Oldest first.
  std::vector<Entry> entries() const {
    std::vector<Entry> all;
    for (const std::optional<Entry>& slot : slots_) {
      if (slot) all.push_back(*slot);
    }
    return all;
  }

 private:
  void widen() {
    const std::vector<Entry> kept = entries();
    slots_.assign(slots_.size(), std::nullopt);
    width_ *= 2;
    for (const Entry& entry : kept) add(entry.time, entry.rank, entry.value);
  }

  std::vector<std::optional<Entry>> slots_;
  int64_t width_ = kNanosPerMilli / 8;
};

}  // namespace weft::pauses
