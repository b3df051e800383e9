#include "gc/g1/policy.h"

#include <algorithm>
#include <numeric>

#include "base/flags.h"

namespace weft::g1 {
namespace {

constexpr size_t kFirstEden = 16 * kMiB;
// Beyond this, eden grows only with the old generation or with -Xms.
constexpr size_t kAmpleEden = 256 * kMiB;
constexpr size_t kLeastOldGrowth = 64 * kMiB;
// How the time that collection may take is divided.
constexpr double kShareOfYoung = 0.25, kShareOfOld = 0.75;
constexpr double kThrashingPauses = 0.95;
constexpr double kFirstCycleNanosPerByte = 1;
constexpr int64_t kFirstTouchNanosPerMiB = 400'000;
// The cost of a live byte in a full collection, beside that of a copied byte in a young one.
constexpr double kFullCostFactor = 2;
constexpr size_t kThrashingFreePercent = 2;
// Objects that survive a pause at this rate are not worth copying again.
constexpr double kLongLived = 0.9;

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
      eden_target_(first_eden()),
      old_limit_(std::min(in_regions(std::max(sizes.initial, kLeastOldGrowth)), capacity_) * 2 / 3),
      tenuring_threshold_(max_tenuring_threshold),
      last_pause_end_(now),
      last_full_end_(now),
      predictor_(sizes.pause_goal_nanos),
      pacer_(kFirstCycleNanosPerByte * static_cast<double>(sizes.region)) {
  set_eden_budget({});
}

size_t Policy::first_eden() const {
  return in_regions(std::clamp(kFirstEden, sizes_.min_young,
                               sizes_.max_young ? sizes_.max_young : std::max(sizes_.min_young, kFirstEden)));
}

void Policy::forget_eden_growth() {
  eden_target_ = std::max<size_t>(1, first_eden());
  eden_budget_ = std::min(eden_budget_, eden_target_);
}

size_t Policy::survivor_limit() const {
  size_t limit = sizes_.max_young ? eden_target_ / 4 : eden_target_;
  if (sizes_.pause_goal_nanos > 0 && sizes_.min_young == 0)
    limit = std::min(limit, in_regions(predictor_.survivor_bytes()));
  return std::max<size_t>(1, limit);
}

size_t Policy::upcoming_need() const {
  return eden_budget_ + scaled(eden_budget_, eden_survival_) + last_promotion_ + 4;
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
  size_t allocated = 2 * before.spent >= eden_budget_ ? before.spent * sizes_.region : 0;
  // Time for which the pause had no processor says nothing about its work, and a smaller eden would not win it back.
  auto trace_nanos =
      static_cast<int64_t>(static_cast<double>(result.trace_nanos) * ratio(pause.work, pause.end - pause.start));
  predictor_.record(result, {trace_nanos, pause.work, pause.end - last_pause_end_}, allocated);
  wants_refinement_ =
      sizes_.concurrent_workers > 0 && static_cast<double>(result.work.cards) > predictor_.total_work() / 50;
  last_promotion_ = in_regions(sum_of(result.promoted)) + 1;
  if (result.work.old_slots + result.work.old == 0)
    pacer_.record_growth(after.old - std::min(after.old, last_old_), pause.end);
  else
    pacer_.record_growth(last_promotion_, pause.end);
  resize_eden(pause, after, eden_survival);
  wants_full_ =
      sizes_.concurrent_workers == 0 && (after.old > old_limit_ || is_full_cheaper(after, from_eden + from_survivors));
  set_eden_budget(after);
  pause_nanos_since_full_ += pause.end - pause.start;
  last_pause_end_ = pause.end;
}

// The least age at which few objects die any more. If that is the first, survivors are promoted at once, except in a
// pause now and then that finds out whether it still is.
void Policy::choose_tenuring_threshold(const EvacuationResult& result, double eden_survival) {
  constexpr size_t kTellingBytes = 64 * kKiB;
  constexpr uint64_t kPausesPerProbe = 16;
  tenuring_threshold_ = eden_survival > kLongLived ? 0 : max_tenuring_threshold_;
  for (uint32_t age = 1; age <= kMaxAge; ++age) {
    size_t cohort = survivors_[age - 1];
    bool lives_long =
        cohort > kTellingBytes && ratio(result.kept_young[age] + result.promoted[age], cohort) > kLongLived;
    if (age == 1 && cohort > 0) first_survivors_live_long_ = lives_long;
    if (lives_long) tenuring_threshold_ = std::min(tenuring_threshold_, age);
  }
  if (first_survivors_live_long_)
    tenuring_threshold_ = std::min<uint32_t>(tenuring_threshold_, ++young_pauses_ % kPausesPerProbe == 0);
  survivors_ = result.kept_young;
}

// Eden grows once pauses have wasted as much time as touching the fresh memory will take. While everything survives,
// growing saves no copying, and eden merely keeps pace with the old generation.
void Policy::resize_eden(PauseTimes pause, const Occupancy& after, double eden_survival) {
  auto allowed =
      static_cast<int64_t>(static_cast<double>(pause.end - last_pause_end_) * kShareOfYoung * sizes_.tolerated_share);
  excess_young_nanos_ = std::max<int64_t>(0, excess_young_nanos_ + pause.work - allowed);
  if (excess_young_nanos_ < static_cast<int64_t>(eden_target_ * sizes_.region / kMiB) * kFirstTouchNanosPerMiB) return;
  excess_young_nanos_ = 0;
  size_t largest = sizes_.max_young ? in_regions(sizes_.max_young)
                                    : std::max(in_regions(std::max(kAmpleEden, sizes_.initial * 2 / 3)), 2 * after.old);
  size_t wanted = eden_survival > kLongLived ? std::min(after.old / 2, 2 * eden_budget_) : 2 * eden_budget_;
  eden_target_ = std::max(eden_target_, std::min({wanted, largest, capacity_}));
}

// In a tight heap, the room that a young collection needs for its copies can leave so little eden that it does more
// work for each byte allocated than a full one. Half of what has piled up since the last full one is taken for dead.
bool Policy::is_full_cheaper(const Occupancy& after, size_t copied_bytes) const {
  size_t used = after.old + after.survivor;
  size_t live = (used + std::min(used, marked_live_)) / 2;
  size_t eden_before_full = std::min(eden_target_, capacity_ - used);
  size_t eden_before_young = std::min(eden_target_, eden_leaving_reserve(after));
  return eden_before_full > eden_before_young &&
         scaled(live, kFullCostFactor) * eden_before_young < in_regions(copied_bytes) * eden_before_full;
}

// The most that leaves room for the next pause's copies.
size_t Policy::eden_leaving_reserve(const Occupancy& after) const {
  constexpr double kMargin = 1.15;
  size_t free = capacity_ - after.survivor - after.old;
  size_t reserve = scaled(after.survivor, std::min(1.0, survivor_survival_ * kMargin)) + 2 + capacity_ / 64;
  return scaled(free - std::min(free, reserve), 1 / (1 + std::min(1.0, eden_survival_ * kMargin)));
}

void Policy::set_eden_budget(const Occupancy& after) {
  size_t free = capacity_ - after.survivor - after.old, usable = eden_leaving_reserve(after);
  is_short_ = usable <= capacity_ / 64;
  wants_full_ |= is_short_ && sizes_.concurrent_workers > 0 && stage_ == Stage::kIdle && was_short_when_marked_;
  was_short_when_marked_ &= is_short_;
  size_t target = eden_target_;
  if (sizes_.pause_goal_nanos > 0 && eden_budget_ > 0 && !wants_full_) {
    size_t within_goal = std::min(in_regions(predictor_.eden_bytes(stage_ == Stage::kMixed)), 2 * eden_budget_);
    target = std::min(target, std::max(within_goal, in_regions(sizes_.min_young)));
  }
  eden_budget_ = std::max<size_t>(1, std::min(target, wants_full_ ? free : usable));
  last_old_ = after.old;
}

void Policy::set_old_limit(size_t live, bool is_costly) {
  // A cycle disturbs the program less than a full pause does, so it may come sooner.
  size_t cheap_growth = sizes_.concurrent_workers > 0 ? live * 3 / 4 : live;
  size_t growth = std::max(in_regions(kLeastOldGrowth), is_costly ? 2 * live : cheap_growth);
  // The rest keeps eden from dwindling until young pauses cost more than collecting the old generation.
  old_limit_ =
      std::min(std::max(live + growth, in_regions(sizes_.initial) * 2 / 3), capacity_ - (capacity_ - live) / 4);
}

bool Policy::wants_cycle(const Occupancy& now) const {
  if (sizes_.concurrent_workers == 0) return false;
  if (is_short_) return true;
  if (sizes_.marking_threshold) return now.old * sizes_.region >= *sizes_.marking_threshold;
  // A cycle straight after another would find little more.
  size_t least_growth = 1 + (old_limit_ - std::min(old_limit_, marked_live_)) / 8;
  return now.old >= old_at_cycle_end_ + least_growth && pacer_.is_cycle_due(now.old, old_limit_);
}

void Policy::choose_candidates(std::vector<RegionLiveness>& regions, size_t live_bytes, size_t dead_regions) {
  constexpr double kAlwaysWorthwhile = 0.25, kNeverWorthwhile = 0.9;
  earlier_live_ = std::exchange(marked_live_, in_regions(live_bytes));
  std::ranges::sort(regions, {}, &RegionLiveness::live_bytes);
  if (flags.StressConcurrentCycles) return;
  // Fuller regions are left to empty further, if there is room for that.
  const auto tolerated_garbage = (old_limit_ - std::min(old_limit_, marked_live_)) / 3;
  auto comfortable = static_cast<double>(marked_live_ + tolerated_garbage);
  auto projected = static_cast<double>(old_at_cycle_start_ - dead_regions);
  size_t count = 0;
  for (; count < regions.size(); ++count) {
    double liveness = ratio(regions[count].live_bytes, sizes_.region);
    if (liveness > (projected > comfortable ? kNeverWorthwhile : kAlwaysWorthwhile)) break;
    projected -= 1 - liveness;
  }
  // A mixed phase has its price, in the barrier and in the pass that builds the remembered sets.
  double gain = static_cast<double>(old_at_cycle_start_ - dead_regions) - projected;
  bool is_comfortable_anyway = projected + gain <= comfortable;
  regions.resize(gain < (is_comfortable_anyway ? static_cast<double>(old_limit_) / 16 : 1) ? 0 : count);
}

std::vector<Candidate> Policy::choose_old_regions(RememberedSets& remembered, const Occupancy& now) const {
  size_t free = capacity_ - now.eden - now.survivor - now.old;
  size_t young_need = scaled(now.eden, eden_survival_) + now.survivor + 2;
  size_t room = (free - std::min(free, young_need)) * sizes_.region;
  double time = predictor_.spare_work(now.spent * sizes_.region);
  // The goal gives way rather than let promotion outrun the mixed pauses.
  size_t owed = is_short_ ? capacity_ / 8 : now.old > old_limit_ ? 2 * last_promotion_ : 0;
  if (flags.StressConcurrentCycles) owed = now.old / 4;
  std::vector<Candidate> chosen;
  size_t gained = 0;
  while (Candidate* next = remembered.next_candidate()) {
    time -= static_cast<double>(EvacuationWork::of_copy(next->live_objects, next->live_bytes) +
                                next->slots.size() * EvacuationWork::kOfSlot);
    if (!chosen.empty() && ((time < 0 && gained >= owed * sizes_.region) || next->live_bytes > room)) break;
    room -= std::min(room, next->live_bytes);
    gained += flags.StressConcurrentCycles ? sizes_.region : sizes_.region - next->live_bytes;
    chosen.push_back(remembered.take(*next));
  }
  return chosen;
}

void Policy::record_cycle_start(int64_t now, const Occupancy& after) {
  stage_ = Stage::kMarking;
  cycle_start_ = now;
  was_short_when_marked_ = is_short_;
  old_at_cycle_start_ = after.old;
}

void Policy::record_marking_end(int64_t now, const Occupancy& after) {
  stage_ = Stage::kMixed;
  marking_nanos_ = now - cycle_start_;
  pacer_.record_cycle(old_at_cycle_start_, marking_nanos_);
  set_eden_budget(after);
}

void Policy::record_cycle_end(int64_t now, const Occupancy& after) {
  stage_ = Stage::kIdle;
  // Marking takes only some of the processors. While live data is growing, no limit would make cycles rarer.
  double share = ratio(marking_nanos_, now - last_full_end_) * ratio(sizes_.concurrent_workers, sizes_.workers);
  bool is_steady = marked_live_ < earlier_live_ + earlier_live_ / 4;
  bool is_costly = is_steady && share > kShareOfOld * sizes_.tolerated_share;
  // One costly cycle may be a burst, and memory once touched counts for long.
  set_old_limit(marked_live_, std::exchange(was_cycle_costly_, is_costly) && is_costly);
  old_at_cycle_end_ = after.old;
  pause_nanos_since_full_ = 0;
  last_full_end_ = now;
  set_eden_budget(after);
}

void Policy::record_full(PauseTimes pause, const Occupancy& after, bool was_for_allocation) {
  int64_t duration = pause.end - pause.start, elapsed = pause.end - last_full_end_;
  size_t free = capacity_ - after.old;
  stage_ = Stage::kIdle;
  was_short_when_marked_ = true;
  marked_live_ = old_at_cycle_end_ = after.old;
  set_old_limit(after.old, was_for_allocation && ratio(pause.work, elapsed) > kShareOfOld * sizes_.tolerated_share);

  bool is_futile = free * 100 < capacity_ * kThrashingFreePercent &&
                   ratio(pause_nanos_since_full_ + duration, elapsed) > kThrashingPauses;
  if (was_for_allocation) futile_collections_ = is_futile ? futile_collections_ + 1 : 0;

  survivors_ = {};
  // With so little room, no young collection could copy anything.
  wants_full_ = free < 4;
  set_eden_budget(after);
  pause_nanos_since_full_ = 0;
  last_pause_end_ = last_full_end_ = pause.end;
}

}  // namespace weft::g1
