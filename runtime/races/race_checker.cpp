#include "runtime/races/race_checker.h"

#include <algorithm>

#include "gc/access.h"
#include "runtime/races/races.h"
#include "runtime/races/reports.h"

namespace weft {
namespace {

ClockSet& all_clocks() {
  static auto* clocks = new ClockSet;  // Daemon threads outlive static destructors.
  return *clocks;
}

// For compiled code to look at while a thread has no clock.
constinit uint32_t blank_clock[kIndirect + 1];
constinit Shared<TraceRecorder*> recorders[kIndirect];

bool is_recorded(const ShadowedVariable& variable, bool is_write, Stamp epoch) {
  auto covers = [&](Stamp stamp) { return share_epoch(stamp, epoch) && (variable.mask & ~mask_of(stamp)) == 0; };
  return covers(variable.history().write.load_relaxed()) ||
         (!is_write && covers(variable.history().reads.load_relaxed()));
}

}  // namespace

void prepare_for_races(Thread& thread) { thread.watch.clock = blank_clock; }

void RaceChecker::use(ThreadClock* clock) {
  clock_ = clock;
  // Relaxed: it came with the clock.
  recorder_ = clock ? recorders[clock->number()].load_relaxed() : nullptr;
  self_.watch.epoch = clock ? clock->epoch() : 0;
  self_.watch.clock = clock ? clock->times() : blank_clock;
}

void RaceChecker::take_clock(Stamp origin, bool has_rested) {
  if (ThreadClock* same = has_rested ? all_clocks().take_back(origin) : nullptr) return use(same);
  ThreadClock* clock = all_clocks().take(origin);
  if (!clock) stop_race_reports("the program has used up the detector's 2,047 clocks");
  // Pairs with the acquire in handle_race().
  if (clock && !recorders[clock->number()].load_relaxed()) recorders[clock->number()].store_release(new TraceRecorder);
  use(clock);
  if (clock) recorder_->begin_tenure(self_, time_of(clock->epoch()));
}

Stamp RaceChecker::give_clock_back() {
  Stamp last = clock_ ? all_clocks().give_back(*clock_) : 0;
  use(nullptr);
  return last;
}

void RaceChecker::begin_epoch() {
  self_.watch.epoch = clock_->epoch();
  if (!clock_->is_spent()) [[likely]]
    return;
  const TraceRecorder& spent = *recorder_;
  take_clock(give_clock_back(), false);
  if (clock_) recorder_->take_locks_of(spent);
}

void RaceChecker::release_into(Shared<Stamp>& word) {
  if (!clock_) return;
  clock_->release_into(word);
  begin_epoch();
}

void RaceChecker::synchronize(jit::Observed action, const ShadowedVariable& variable, Ref operand) {
  using enum jit::Observed;
  if (!follows_edges()) return;
  // The loads pair with the exchanges in ThreadClock.
  switch (action) {
    case kAcquire: return clock_->acquire(variable.word->load_acquire());
    case kUpdate: clock_->acquire(variable.word->load_acquire()); [[fallthrough]];
    case kRelease: return release_into(*variable.word);
    case kOpaqueLoad: return clock_->load_opaque(variable.word->load_acquire());
    case kOpaqueStore:
      if (operand && operand->klass()->is_checked)
        forget_writes_behind_finals(operand, [&](Stamp write) { return clock_->knows(write); });
      return clock_->store_opaque(*variable.word);
    case kAcquireFence: return clock_->acquire_fence();
    case kFullFence: clock_->acquire_fence(); [[fallthrough]];
    case kReleaseFence: clock_->release_fence(); return begin_epoch();
    case kNewOwner: return recorder_->note_owner(self_, variable.object, operand != nullptr);
    case kRead:
    case kWrite: fatal("a plain access does not synchronise");
  }
}

void RaceChecker::check_stamped(const ShadowedVariable& variable, bool is_write, const AccessOrigin& origin,
                                uint32_t trace) {
  Stamp access = make_access(clock_->use_epoch(), trace, variable.mask);
  Conflict conflict = (is_write ? check_write : check_read)(*clock_, variable.history(), access);
  if (conflict.stamp != 0) [[unlikely]]
    handle_race(variable, conflict, is_write, origin, trace);
}

void RaceChecker::check(const ShadowedVariable& variable, bool is_write, const AccessOrigin& origin) {
  if (variable.mask != 0 && checks_accesses() && !is_recorded(variable, is_write, self_.watch.epoch))
    check_stamped(variable, is_write, origin, recorder_->number_for(self_, origin));
}

void RaceChecker::check_range(Ref array, int64_t first, int64_t count, bool is_write, const AccessOrigin& origin) {
  if (!checks_accesses() || !array || !array->klass()->is_array() || first < 0 || count <= 0 ||
      first + count > array_length(array))
    return;
  const Class& klass = *array->klass();
  if (!jit::checks_elements(*(origin.site ? origin.site->scopes[0] : origin.position).method, klass.element_type))
    return;
  uint32_t trace = recorder_->number_for(self_, origin);
  int64_t group = int64_t{1} << shadow_group_shift(klass.element_shift);
  ShadowedVariable variable = variable_of_element(array, first);
  for (int64_t index = first, end = first + count; index < end;) {
    int64_t taken = std::min(end - index, group - (index & (group - 1)));
    if (group > 1) variable.mask = static_cast<uint8_t>(((1 << taken) - 1) << (index & (group - 1)));
    if (!is_recorded(variable, is_write, self_.watch.epoch)) check_stamped(variable, is_write, origin, trace);
    index += taken;
    variable.word += kCheckedShadowBytes / kShadowWordBytes;
    variable.offset += taken << klass.element_shift;
  }
}

void RaceChecker::handle_race(const ShadowedVariable& variable, Conflict conflict, bool is_write,
                              const AccessOrigin& origin, uint32_t trace) {
  Stamp earlier = conflict.stamp;
  if (Ref seen = !is_write && variable.type == BasicType::kReference ? load_field<Ref>(variable.object, variable.offset)
                                                                     : nullptr) {
    forget_writes_behind_finals(
        seen, [&](Stamp write) { return clock_of(write) == clock_of(earlier) && time_of(write) <= time_of(earlier); });
  }
  const Class& klass = *variable.object->klass();
  uint64_t pair = uint64_t{trace | kExactTrace} << 32 | trace_of(earlier);
  uint64_t& settled = settled_pairs_[pair % settled_pairs_.size()];
  if (settled == pair) return;

  RacingAccess later = {is_write, recorder_->owner_at(time_of(clock_->epoch())), recorder_->capture(self_, origin),
                        true};
  if (is_library_business(later.trace)) return;
  settled = pair;
  // The stamp was read relaxed, so in theory its recorder is not yet to be seen.
  const TraceRecorder* other = recorders[clock_of(earlier)].load_acquire();
  DataRace race = {name_of_variable(variable),
                   std::nullopt,
                   std::move(later),
                   {conflict.is_write, other ? other->owner_at(time_of(earlier)) : ThreadName{},
                    trace_numbered(trace_of(earlier)), (trace_of(earlier) & kExactTrace) != 0}};
  if (race.earlier.is_exact && is_library_business(race.earlier.trace)) return;
  if (klass.is_array()) {
    int skipped =
        std::countr_zero(static_cast<uint8_t>(variable.mask & mask_of(earlier))) - std::countr_zero(variable.mask);
    race.index = ((variable.offset - klass.instance_size) >> klass.element_shift) + skipped;
  }
  report_race(race);
}

}  // namespace weft
