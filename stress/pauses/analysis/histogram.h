#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace weft::pauses {

// Nanoseconds, to three significant digits, in HdrHistogram's buckets: exact below 2048, and from there 1024 buckets
// for each power of two.
class Histogram {
 public:
  static constexpr int kSignificantDigits = 3;

  // A negative value counts as zero.
  void add(int64_t value);

  int64_t count() const { return count_; }
  int64_t max() const { return max_; }
  // The least value that this share of all do not exceed, rounded up by at most 0.1%. Zero if there are none.
  int64_t quantile(double share) const;

  std::span<const int64_t> buckets() const { return buckets_; }
  static int64_t highest_in_bucket(size_t index);

 private:
  std::vector<int64_t> buckets_;
  int64_t count_ = 0, max_ = 0;
};

}  // namespace weft::pauses
