#include "gc/z/policy.h"

#include <cmath>

#include "base/clock.h"

namespace weft::z {
namespace {

// About what a processor's last cache holds.
constexpr size_t kLeastEconomicalEden = 16 * kMiB;
constexpr size_t kLeastOldGrowth = 32 * kMiB;
constexpr double kFirstNanosPerByte = 0.5, kFirstOldNanosPerByte = 2;

size_t less_or_zero(size_t from, size_t amount) { return from - std::min(from, amount); }

}  // namespace

Policy::Policy(const HeapSizes& sizes, size_t limit, int processors, const Reading& now)
    : sizes_(sizes),
      limit_(limit),
      soft_limit_(std::min(limit, sizes.soft_max)),
      processors_(processors),
      last_young_start_(now),
      economical_eden_(kLeastEconomicalEden),
      young_pacer_(kFirstNanosPerByte),
      old_pacer_(kFirstOldNanosPerByte),
      young_nanos_(5 * kNanosPerMilli) {
  young_pacer_.record_growth(0, now.time);
  set_allowance(now);
}

void Policy::set_allowance(const Reading& now) {
  size_t survived = less_or_zero(now.used, now.allocated - allocated_at_young_start_);
  size_t hard_room = less_or_zero(limit_, survived);
  tax_below_ = std::min(limit_ / 12, hard_room / 3);
  // Live data beyond the soft limit must not leave the program without an eden.
  size_t room = std::min(hard_room - tax_below_, std::max(less_or_zero(soft_limit_, survived), soft_limit_ / 8));
  size_t latest = std::min(young_pacer_.latest_start(room), room / 4 * 3);
  // A cycle that cannot be on time is better late than futile, and the tax makes up for it. Without a processor of its
  // own it takes the program's time either way, and the later it is, the more has died.
  if (latest < room / 2) latest = has_idle_processor_ ? std::max(latest, room / 3) : room / 8 * 7;
  size_t wanted = std::max(economical_eden_, sizes_.min_young);
  if (sizes_.max_young != 0) wanted = std::min(wanted, sizes_.max_young);
  is_pressed_ = latest < wanted;
  allowance_ = std::max(std::min(latest, wanted), sizes_.region);
}

// What the young generation needs comes off the top.
size_t Policy::old_limit() const {
  size_t young_need = limit_ / 12 + std::max(soft_limit_ / 8, 2 * young_pacer_.growth_in(young_nanos_.value()));
  size_t economical = std::max({old_live_ / 4 * 7, old_live_ + kLeastOldGrowth, sizes_.promised / 3 * 2});
  return std::min(economical, less_or_zero(soft_limit_, young_need));
}

bool Policy::wants_old(const Reading& now) const {
  constexpr int64_t kYoungCostPerOld = 8;
  size_t least_growth = std::clamp(limit_ / 64, sizes_.region, kLeastOldGrowth);
  // The next chance is a young cycle away.
  if (now.old >= old_after_cycle_ + least_growth && old_pacer_.is_cycle_due(now.old + last_promoted_, old_limit()))
    return true;
  // Old objects can die without any being added, and young cycles are the dearer for the lost room.
  return is_pressed_ && now.old > allowance_ && young_cpu_since_old_ > kYoungCostPerOld * old_cpu_;
}

size_t Policy::upcoming_need(size_t allocated) const {
  size_t in_cycle = std::min(young_pacer_.growth_in(young_nanos_.value()), allowance_);
  return less_or_zero(young_trigger(), allocated) + in_cycle + last_copied_ / 4;
}

size_t Policy::busy_capacity() const {
  return std::max(sizes_.promised, std::min(soft_limit_, old_limit() + 2 * allowance_ + kLeastOldGrowth));
}

RelocationPlan Policy::young_plan() const {
  return {.densest = 0.625, .most_copied = limit_ / 4, .promotes_all = early_promotions_ > 0};
}

// Moving any old object makes every reference to one take the load barrier's slow path once.
RelocationPlan Policy::old_plan(const Reading& now) const {
  return {.densest = 0.75, .most_copied = limit_ / 4, .least_gain = std::max(2 * sizes_.region, now.old / 32)};
}

void Policy::record_young_start(const Reading& now) {
  last_interval_ = std::max<int64_t>(now.time - last_young_start_.time, 1);
  young_pacer_.record_growth(now.allocated - allocated_at_young_start_, now.time);
  int64_t collector_cpu = (now.collector_cpu - last_young_start_.collector_cpu) * workers_;
  double busy = static_cast<double>(now.process_cpu - last_young_start_.process_cpu - collector_cpu) /
                static_cast<double>(last_interval_);
  // Waking workers is not worth it for a short cycle, and a quiet program may need a processor at any moment.
  int idle = processors_ - std::max(1, static_cast<int>(std::ceil(busy - 0.1)));
  has_idle_processor_ = idle > 0;
  int useful = 1 + static_cast<int>(young_nanos_.value() * workers_ / kNanosPerMilli / 2);
  workers_ = std::clamp(std::min(idle, useful), 1, sizes_.concurrent_workers);
  allocated_at_young_start_ = now.allocated;
  last_young_start_ = now;
}

void Policy::record_young(const Reading& start, const Reading& end, const Survival& survival) {
  int64_t nanos = end.time - start.time, cpu = (end.collector_cpu - start.collector_cpu) * workers_;
  young_nanos_.add(static_cast<double>(nanos));
  young_pacer_.record_cycle(allowance_, nanos);
  last_promoted_ = less_or_zero(end.old, start.old);
  old_pacer_.record_growth(last_promoted_, end.time);
  young_cpu_since_old_ += cpu;
  last_copied_ = survival.copied;

  // The barriers' slow paths cost the program about as much again.
  double excess = 2 * static_cast<double>(cpu) / static_cast<double>(last_interval_) / sizes_.tolerated_share;
  auto eden = static_cast<double>(is_pressed_ ? economical_eden_ : allowance_) * std::clamp(excess, 0.9, 2.0);
  economical_eden_ = std::max(std::min(static_cast<size_t>(eden), limit_), kLeastEconomicalEden);

  // Objects that outlive one cycle are seen to outlive the next. Every so often that is put to the test again.
  constexpr int kEarlyPromotions = 8;
  if (survival.survivors > sizes_.region && survival.survivors_live > survival.survivors / 3 * 2)
    early_promotions_ = kEarlyPromotions;
  else if (early_promotions_ > 0)
    --early_promotions_;
  set_allowance(end);
}

void Policy::record_old(const Reading& start, const Reading& end, const Survival& survival) {
  old_pacer_.record_cycle(start.old, end.time - start.time);
  old_live_ = survival.live;
  old_after_cycle_ = std::min(end.old, survival.live + survival.live / 4);
  old_cpu_ = end.collector_cpu - start.collector_cpu;
  young_cpu_since_old_ = 0;
  set_allowance(end);
}

void Policy::forget_growth() { allowance_ = std::min(allowance_, economical_eden_ = kLeastEconomicalEden); }

}  // namespace weft::z
