#include "gc/g1/policy.h"

#include <algorithm>
#include <numeric>

namespace weft::g1 {
namespace {

constexpr size_t kFirstEden = 16 * kMiB;
// Beyond this, eden grows only with the old generation or with -Xms.
constexpr size_t kAmpleEden = 256 * kMiB;
constexpr size_t kLeastOldGrowth = 64 * kMiB;
// Shares of the elapsed time.
constexpr double kCostlyYoungPauses = 0.02, kCostlyFullPauses = 0.05, kThrashingPauses = 0.95;
constexpr int64_t kFirstTouchNanosPerMiB = 400'000;
constexpr size_t kThrashingFreePercent = 2;
// Objects that survive a pause at this rate are not worth copying again.
constexpr double kLongLived = 0.9;
// The cost of a live byte in a full collection, beside that of a copied byte in a young one.
constexpr double kFullCostFactor = 2;

double ratio(auto part, auto whole) {
  return whole > 0 ? std::min(1.0, static_cast<double>(part) / static_cast<double>(whole)) : 1;
}
size_t scaled(size_t amount, double factor) { return static_cast<size_t>(static_cast<double>(amount) * factor); }
size_t sum_of(const AgeTable& table) { return std::accumulate(table.begin(), table.end(), size_t{0}); }
// Follows a rise at once and a fall slowly: too little room for the survivors costs a full collection.
double cautious_estimate(double previous, double sample) { return std::max(sample, (previous + sample) / 2); }

}  // namespace

Policy::Policy(const HeapSizes& sizes, uint32_t max_tenuring_threshold, int64_t now)
    : sizes_(sizes),
      capacity_(in_regions(sizes.max)),
      max_tenuring_threshold_(max_tenuring_threshold),
      eden_target_(in_regions(std::clamp(kFirstEden, sizes.min_young,
                                         sizes.max_young ? sizes.max_young : std::max(sizes.min_young, kFirstEden)))),
      old_limit_(std::min(in_regions(std::max(sizes.initial, kLeastOldGrowth)), capacity_) * 3 / 4),
      tenuring_threshold_(max_tenuring_threshold),
      last_pause_end_(now),
      last_full_end_(now) {
  set_eden_budget({});
}

size_t Policy::survivor_limit() const {
  return std::max<size_t>(1, sizes_.max_young ? eden_target_ / 4 : eden_target_);
}

size_t Policy::wanted_capacity(const Occupancy& now) const {
  return std::max(in_regions(sizes_.initial), 2 * now.old + in_regions(std::max(kFirstEden, sizes_.min_young)));
}

void Policy::record_young(PauseTimes pause, const Occupancy& before, const Occupancy& after,
                          const EvacuationResult& result) {
  size_t from_eden = result.kept_young[0] + result.promoted[0];
  size_t from_survivors = sum_of(result.kept_young) + sum_of(result.promoted) - from_eden;
  double eden_survival = before.eden > 0 ? ratio(from_eden, before.eden * sizes_.region) : 0;
  eden_survival_ = cautious_estimate(eden_survival_, eden_survival);
  survivor_survival_ = cautious_estimate(survivor_survival_, ratio(from_survivors, sum_of(survivors_)));
  choose_tenuring_threshold(result, eden_survival);
  resize_eden(pause, after, eden_survival);
  wants_full_ = after.old > old_limit_ || is_full_cheaper(after, from_eden + from_survivors);
  set_eden_budget(after);
  pause_nanos_since_full_ += pause.end - pause.start;
  last_pause_end_ = pause.end;
}

// The least age at which few objects die any more.
void Policy::choose_tenuring_threshold(const EvacuationResult& result, double eden_survival) {
  constexpr size_t kTellingBytes = 64 * kKiB;
  tenuring_threshold_ = eden_survival > kLongLived ? 0 : max_tenuring_threshold_;
  for (uint32_t age = 1; age < tenuring_threshold_ && age <= kMaxAge; ++age) {
    size_t cohort = survivors_[age - 1];
    if (cohort > kTellingBytes && ratio(result.kept_young[age] + result.promoted[age], cohort) > kLongLived) {
      tenuring_threshold_ = age + 1;
    }
  }
  survivors_ = result.kept_young;
}

// Eden grows once pauses have wasted as much time as touching the fresh memory will take. While everything survives,
// growing saves no copying, and eden merely keeps pace with the old generation.
void Policy::resize_eden(PauseTimes pause, const Occupancy& after, double eden_survival) {
  auto allowed = static_cast<int64_t>(static_cast<double>(pause.end - last_pause_end_) * kCostlyYoungPauses);
  excess_young_nanos_ = std::max<int64_t>(0, excess_young_nanos_ + pause.work - allowed);
  if (excess_young_nanos_ < static_cast<int64_t>(eden_target_ * sizes_.region / kMiB) * kFirstTouchNanosPerMiB) return;
  excess_young_nanos_ = 0;
  size_t largest = sizes_.max_young ? in_regions(sizes_.max_young)
                                    : std::max(in_regions(std::max(kAmpleEden, sizes_.initial * 2 / 3)), 2 * after.old);
  size_t wanted = eden_survival > kLongLived ? std::min(after.old / 2, 2 * eden_target_) : 2 * eden_target_;
  eden_target_ = std::max(eden_target_, std::min({wanted, largest, capacity_}));
}

// In a tight heap, the room that a young collection needs for its copies can leave so little eden that it does more
// work for each byte allocated than a full one. Half of what has piled up since the last full one is taken for dead.
bool Policy::is_full_cheaper(const Occupancy& after, size_t copied_bytes) const {
  size_t used = after.old + after.survivor;
  size_t live = (used + std::min(used, live_after_full_)) / 2;
  size_t eden_before_full = std::min(eden_target_, capacity_ - used), eden_before_young = eden_leaving_reserve(after);
  return eden_before_full > eden_before_young &&
         scaled(live, kFullCostFactor) * eden_before_young < in_regions(copied_bytes) * eden_before_full;
}

// As much of the target as leaves room for the next pause's copies.
size_t Policy::eden_leaving_reserve(const Occupancy& after) const {
  constexpr double kMargin = 1.15;
  size_t free = capacity_ - after.survivor - after.old;
  size_t reserve = scaled(after.survivor, std::min(1.0, survivor_survival_ * kMargin)) + 2 + capacity_ / 64;
  return std::min(eden_target_,
                  scaled(free - std::min(free, reserve), 1 / (1 + std::min(1.0, eden_survival_ * kMargin))));
}

void Policy::set_eden_budget(const Occupancy& after) {
  size_t free = capacity_ - after.survivor - after.old;
  eden_budget_ = std::max<size_t>(1, wants_full_ ? std::min(eden_target_, free) : eden_leaving_reserve(after));
}

void Policy::record_full(PauseTimes pause, const Occupancy& after, bool was_for_allocation) {
  int64_t duration = pause.end - pause.start, elapsed = pause.end - last_full_end_;
  size_t free = capacity_ - after.old;
  bool is_costly = was_for_allocation && ratio(pause.work, elapsed) > kCostlyFullPauses;
  size_t growth = std::max(in_regions(kLeastOldGrowth), is_costly ? 2 * after.old : after.old);
  // The rest keeps eden from dwindling until young pauses cost more than a full one.
  old_limit_ = std::min(std::max(after.old + growth, in_regions(sizes_.initial) * 3 / 4), capacity_ - free / 4);

  bool is_futile = free * 100 < capacity_ * kThrashingFreePercent &&
                   ratio(pause_nanos_since_full_ + duration, elapsed) > kThrashingPauses;
  if (was_for_allocation) futile_collections_ = is_futile ? futile_collections_ + 1 : 0;

  live_after_full_ = after.old;
  survivors_ = {};
  // With so little room, no young collection could copy anything.
  wants_full_ = free < 4;
  set_eden_budget(after);
  pause_nanos_since_full_ = 0;
  last_pause_end_ = last_full_end_ = pause.end;
}

}  // namespace weft::g1
