#include "stress/pauses/analysis/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::pauses {
namespace {

constexpr int kBucketBits = 10;

size_t bucket_of(uint64_t value) {
  const int shift = std::max(0, static_cast<int>(std::bit_width(value)) - (kBucketBits + 1));
  return (static_cast<size_t>(shift) << kBucketBits) + (value >> shift);
}

}  // namespace

void Histogram::add(int64_t value) {
  value = std::max<int64_t>(value, 0);
  const size_t index = bucket_of(value);
  if (index >= buckets_.size()) buckets_.resize(index + 1);
  buckets_[index]++;
  count_++;
  max_ = std::max(max_, value);
}

int64_t Histogram::highest_in_bucket(size_t index) {
  const int shift = std::max(0, static_cast<int>(index >> kBucketBits) - 1);
  return static_cast<int64_t>(((index - (static_cast<size_t>(shift) << kBucketBits) + 1) << shift) - 1);
}

int64_t Histogram::quantile(double share) const {
  // A product that should be whole may come out a little above it.
  const double product = std::nextafter(share * static_cast<double>(count_), 0.0);
  int64_t rank = std::max<int64_t>(1, static_cast<int64_t>(std::ceil(product)));
  for (size_t index = 0; index < buckets_.size(); index++) {
    rank -= buckets_[index];
    if (rank <= 0) return std::min(highest_in_bucket(index), max_);
  }
  return max_;
}

}  // namespace weft::pauses
