#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace weft {

// An average of recent samples that leans towards the high ones.
class CautiousAverage {
 public:
  explicit CautiousAverage(double first) : value_(first) {}
  double value() const { return value_; }
  void add(double sample) { value_ += (sample - value_) * (sample > value_ ? 0.6 : 0.15); }

 private:
  double value_;
};

// Says when to begin a concurrent cycle so that it frees memory before a space has filled. Sizes are in any one unit.
class Pacer {
 public:
  // `first_cycle_nanos_per_unit` stands in until a cycle has been timed.
  explicit Pacer(double first_cycle_nanos_per_unit) : cycle_nanos_per_unit_(first_cycle_nanos_per_unit) {}

  // The space has gained `grown` by `now`. Short intervals are pooled, or one burst would look like a rate.
  void record_growth(size_t grown, int64_t now) {
    constexpr int64_t kShortestIntervalNanos = 20'000'000;
    pooled_growth_ += grown;
    if (interval_start_ != 0 && now - interval_start_ < kShortestIntervalNanos) return;
    if (interval_start_ != 0)
      growth_per_nano_.add(static_cast<double>(pooled_growth_) / static_cast<double>(now - interval_start_));
    pooled_growth_ = 0;
    interval_start_ = now;
  }
  // A cycle that began with `used` has taken that long to free memory.
  void record_cycle(size_t used, int64_t nanos) {
    cycle_nanos_per_unit_.add(static_cast<double>(nanos) / static_cast<double>(std::max<size_t>(used, 1)));
  }

  size_t growth_in(double nanos) const { return static_cast<size_t>(growth_per_nano_.value() * nanos); }
  // How full the space may be when a cycle begins.
  size_t latest_start(size_t limit) const {
    constexpr double kMargin = 2;
    return static_cast<size_t>(static_cast<double>(limit) /
                               (1 + kMargin * growth_per_nano_.value() * cycle_nanos_per_unit_.value()));
  }
  bool is_cycle_due(size_t used, size_t limit) const { return used >= latest_start(limit); }

 private:
  CautiousAverage growth_per_nano_{0}, cycle_nanos_per_unit_;
  size_t pooled_growth_ = 0;
  int64_t interval_start_ = 0;
};

}  // namespace weft
