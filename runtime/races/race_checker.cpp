#include "runtime/races/race_checker.h"

#include <algorithm>
#include <bit>
#include <utility>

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

// The collector orders what was done to a Reference before it is enqueued.
bool has_been_enqueued(Ref object) {
  Shape shape = object->klass()->shape;
  return shape >= Shape::kSoftReference && shape <= Shape::kPhantomReference &&
         load_field<Ref>(object, special_offsets.reference_next);
}

}  // namespace

void prepare_for_races(Thread& thread) { thread.watch.clock = blank_clock; }

void RaceChecker::use(ThreadClock* clock) {
  clock_ = clock;
  is_optimistic_ = false;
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
  if (clock && !recorders[clock->number()].load_relaxed())
    recorders[clock->number()].store_release(new TraceRecorder(clock->number()));
  use(clock);
  if (clock) recorder_->begin_tenure(self_, time_of(clock->epoch()));
}

Stamp RaceChecker::give_clock_back() {
  Stamp last = clock_ ? all_clocks().give_back(*clock_) : 0;
  use(nullptr);
  return last;
}

void RaceChecker::replace_clock() { take_clock(give_clock_back(), false); }

bool RaceChecker::is_of_scheduler(Ref object) {
  return object && object->klass()->name->view().starts_with("java/util/concurrent/ForkJoin");
}

void RaceChecker::publish_finals(Ref object) {
  forget_writes_behind_finals(object, [&](Stamp write) { return clock_->knows(write); });
}

void RaceChecker::check_fully(const ShadowedVariable& variable, bool is_write, const AccessOrigin& origin,
                              uint32_t trace) {
  Stamp access = make_access(clock_->use_epoch(), trace, variable.mask);
  Conflict conflict = (is_write ? check_write : check_read)(*clock_, variable.history(), access);
  if (conflict.stamp != 0) handle_race(variable, is_write, origin, trace, conflict);
}

void RaceChecker::check(const ShadowedVariable& variable, bool is_write, const AccessOrigin& origin) {
  if (variable.mask != 0 && !try_check(variable.history(), variable.mask, is_write, origin))
    check_fully(variable, is_write, origin, recorder_->number_for(self_, origin, locks));
}

void RaceChecker::check_range(Ref array, int64_t first, int64_t count, bool is_write, const AccessOrigin& origin) {
  if (!checks(is_write) || !array || !array->klass()->is_array() || first < 0 || count <= 0 ||
      first + count > array_length(array))
    return;
  const Class& klass = *array->klass();
  if (!jit::checks_elements(origin.accessor(), klass.element_type)) return;
  uint32_t trace = recorder_->number_for(self_, origin, locks);
  int64_t group = int64_t{1} << shadow_group_shift(klass.element_shift);
  ShadowedVariable variable = variable_of_element(array, first);
  // Neighbours mostly have the same history, and then fare the same.
  struct {
    Stamp write = 0, reads = 0;
    uint8_t mask = 0;
  } before, after;
  for (int64_t index = first, end = first + count; index < end;) {
    int64_t taken = std::min(end - index, group - (index & (group - 1)));
    if (group > 1) variable.mask = static_cast<uint8_t>(((1 << taken) - 1) << (index & (group - 1)));
    AccessHistory& history = variable.history();
    Stamp write = history.write.load_relaxed(), reads = history.reads.load_relaxed();
    if (write == before.write && reads == before.reads && variable.mask == before.mask) {
      if (after.write != write) history.write.store_relaxed(after.write);
      if (after.reads != reads) history.reads.store_relaxed(after.reads);
    } else {
      if (!weft::try_check(*clock_, history, variable.mask, is_write, [=] { return trace; }))
        check_fully(variable, is_write, origin, trace);
      // What another thread has done to this element meanwhile must not be passed on to the next.
      after = {history.write.load_relaxed(), history.reads.load_relaxed()};
      auto is_own_doing = [&](Stamp old, Stamp now) {
        return now == old || now == 0 || share_epoch(now, clock_->epoch());
      };
      before = {write, reads,
                is_own_doing(write, after.write) && is_own_doing(reads, after.reads) ? variable.mask : uint8_t{0}};
    }
    index += taken;
    variable.word += kCheckedShadowBytes / kShadowWordBytes;
    variable.offset += taken << klass.element_shift;
  }
}

void RaceChecker::follow_racing_read(const ShadowedVariable& variable, Stamp write) {
  clock_->load_racily(write);
  Ref seen = variable.type == BasicType::kReference ? load_field<Ref>(variable.object, variable.offset) : nullptr;
  if (uint64_t hash = mix_hash(mix_hash(write, 0), to_slot(seen)); !seen || std::exchange(memo_for(hash), hash) == hash)
    return;
  forget_writes_behind_finals(
      seen, [&](Stamp other) { return clock_of(other) == clock_of(write) && time_of(other) <= time_of(write); });
}

void RaceChecker::handle_race(const ShadowedVariable& variable, bool is_write, const AccessOrigin& origin,
                              uint32_t trace, Conflict conflict) {
  Stamp earlier = conflict.stamp;
  if (!is_write) follow_racing_read(variable, earlier);
  const Class& klass = *variable.object->klass();
  if (has_been_enqueued(variable.object)) return;
  const Class* holder = klass.shape == Shape::kMirror ? class_of_mirror(variable.object) : &klass;
  uint64_t which = mix_hash(mix_hash(to_slot(holder), 0), klass.is_array() ? 0 : variable.offset);
  const SourceLine *line = first_line_of_trace(trace), *earlier_line = first_line_of_trace(trace_of(earlier));
  uint64_t by_lines = mix_hash(mix_hash(which, to_slot(line)), to_slot(earlier_line));
  if (memo_for(by_lines) == by_lines) return;
  bool is_by_library = is_library_access(self_, origin);
  uint64_t by_traces = mix_hash(mix_hash(which, (trace & ~kExactTrace) | is_by_library), trace_of(earlier));
  if (std::exchange(memo_for(by_traces), by_traces) == by_traces) return;

  // The stamp was read relaxed, so in theory its recorder is not yet to be seen.
  const TraceRecorder* other = recorders[clock_of(earlier)].load_acquire();
  DataRace race = {name_of_variable(variable),
                   std::nullopt,
                   {is_write, recorder_->owner_at(time_of(clock_->epoch())), capture_trace(self_, origin, locks), true},
                   {conflict.is_write, other ? other->owner_at(time_of(earlier)) : ThreadName{},
                    trace_numbered(trace_of(earlier)), (trace_of(earlier) & kExactTrace) != 0}};
  if (klass.is_array()) {
    int skipped =
        std::countr_zero(static_cast<uint8_t>(variable.mask & mask_of(earlier))) - std::countr_zero(variable.mask);
    race.index = ((variable.offset - klass.instance_size) >> klass.element_shift) + skipped;
    race.earlier.is_among_neighbours =
        shadow_group_shift(klass.element_shift) != 0 && !std::has_single_bit(mask_of(earlier));
  }
  if (report_race(std::move(race)) && line && earlier_line) memo_for(by_lines) = by_lines;
}

}  // namespace weft
