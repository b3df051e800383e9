// An explored thread's loads, stores and updates.
#include <algorithm>

#include "gc/heap.h"
#include "runtime/exploration/explored_thread.h"
#include "threads/stack_walk.h"

namespace weft::exploration {
namespace {

bool is_final_field(const Access& access) { return access.field && access.field->is_final(); }

Access in_mode(Access access, AccessMode mode) {
  access.mode = mode;
  return access;
}

}  // namespace

Origin ExploredThread::find_origin(const Access& access) {
  const InterpretedFrame& newest = *self.last_frame.interpreted();
  Origin origin = run_.origin_of(*newest.method->holder);
  if (origin != Origin::kWrapper) return origin;
  // A wrapper's own plain instructions only find the variable.
  if (newest.pc && access.mode == AccessMode::kPlain) return Origin::kValues;
  for (FrameIterator frames(self.last_frame); !frames.done() && origin == Origin::kWrapper; frames.next())
    origin = run_.origin_of(*frames.link().interpreted()->method->holder);
  return origin;
}

void ExploredThread::note_escape(const Access& access, Slot value) {
  if (access.type == BasicType::kReference && private_objects_.contains(from_slot<Ref>(value)) &&
      !private_objects_.contains(access.object))
    private_objects_.clear();
}

void ExploredThread::on_allocation(Thread&, Ref object) {
  run_.scheduler.note_change();
  if (is_in_application()) run_.note_work(object_size(object, *object->klass()));
  if (wants_plain_loads && !is_quiet()) private_objects_.add(object);
}

// Takes the step before an access, if it has one, and keeps the references among its arguments up to date.
ExploredThread::Visit ExploredThread::approach(Access& access, Slot* first_operand, Slot* second_operand) {
  Visit visit{find_origin(access)};
  bool is_plain = access.mode == AccessMode::kPlain;
  has_only_plain_loads_ &= is_plain && (visit.by_application() || !wants_plain_loads);
  if (!wants_plain_loads) return visit;
  if (is_plain && (visit.origin == Origin::kValues || visit.origin == Origin::kConcurrent)) return visit;
  if (!run_.scheduler.has_rivals() && !visit.by_application()) return visit;
  if (private_objects_.contains(access.object) || is_quiet()) return visit;
  visit.is_step = true;
  if (!run_.scheduler.has_rivals()) {
    run_.scheduler.count_step(*this);
    return visit;
  }
  if (access.type != BasicType::kReference) first_operand = second_operand = nullptr;
  auto object_in = [](const Slot* operand) { return operand ? from_slot<Ref>(*operand) : nullptr; };
  Rooted object(self, access.object), first(self, object_in(first_operand)), second(self, object_in(second_operand));
  aim_at(access.object, access.offset, visit.by_application());
  step();
  access.object = object.get();
  if (first_operand) *first_operand = to_slot(first.get());
  if (second_operand) *second_operand = to_slot(second.get());
  return visit;
}

// The library keeps its promises of ordering by means that Java's rules do not all cover.
AccessMode ExploredThread::effective_mode(const Access& access, Visit visit, bool is_store) const {
  if (visit.by_application()) return access.mode;
  bool hands_over = visit.origin == Origin::kConcurrent &&
                    (!is_store || (access.type == BasicType::kReference && !private_objects_.contains(access.object)));
  return hands_over || access.mode != AccessMode::kPlain ? std::max(access.mode, AccessMode::kAcquireRelease)
                                                         : access.mode;
}

Slot ExploredThread::load(Thread&, const Access& given) {
  if (given.mode == AccessMode::kPlain && (!wants_plain_loads || is_final_field(given)))
    return Observer::load(self, given);
  if (given.mode != AccessMode::kPlain) has_only_plain_loads_ = false;
  if (given.field && given.field->name->view() == "uncaughtExceptionHandler") check_for_uncaught_exception();
  if (is_unnoticed()) return Observer::load(self, given);
  Access access = given;
  Visit visit = approach(access);
  std::vector<StoreHistory::OlderValue> choices;
  if (visit.is_step && visit.by_application()) choices = run_.history.older_values(self, viewer_, access);
  uint32_t age = run_.chooser.choose(*this, ChoiceKind::kStale, static_cast<uint32_t>(choices.size()) + 1);
  const StoreHistory::OlderValue* older = age != 0 ? &choices[age - 1] : nullptr;
  if (older) {
    ++run_.stale_loads;
    run_.scheduler.note_change();
  }
  // No other plain load can learn anything that the application would rely on.
  AccessMode mode = effective_mode(access, visit, false);
  if (visit.by_application() || mode != AccessMode::kPlain)
    run_.history.load(self, viewer_, in_mode(access, mode), older);
  Slot value = older ? older->value : Observer::load(self, access);
  if (visit.is_step) run_.journal.add_load(author(visit.by_application()), access, value, older);
  return value;
}

void ExploredThread::store(Thread&, const Access& given, Slot value) {
  Access access = given;
  if (!is_unnoticed() && !is_final_field(access)) {
    Visit visit = approach(access, &value);
    StoreHistory::Tag tag = run_.history.store(self, viewer_, in_mode(access, effective_mode(access, visit, true)),
                                               value, visit.by_application());
    if (visit.is_step || visit.by_application())
      run_.journal.add_store(author(visit.by_application()), access, value, tag);
  }
  note_escape(access, value);
  run_.scheduler.note_change();
  Observer::store(self, access, value);
}

// An update always reads the last store.
Slot ExploredThread::update(Thread&, const Access& given, AccessMode store_mode, const AtomicUpdate& asked) {
  AtomicUpdate update = asked;
  Access access = in_mode(given, std::max(given.mode, AccessMode::kOpaque));
  Visit visit = approach(access, &update.operand, &update.expected);
  Slot found = Observer::load(self, access);
  std::optional<Slot> stored = update.applied_to(bits_of(found, access.type));
  if (stored && update.kind == UpdateKind::kWeakCompareAndSet && visit.is_step && visit.by_application() &&
      run_.chooser.choose(*this, ChoiceKind::kSpurious)) {
    run_.journal.add_spurious_failure(author(), access, found);
    run_.scheduler.note_change();
    return 0;
  }
  run_.history.load(self, viewer_, in_mode(access, effective_mode(access, visit, false)));
  StoreHistory::Tag tag = 0;
  if (stored) {
    Access storing = in_mode(access, std::max(store_mode, AccessMode::kOpaque));
    storing.mode = effective_mode(storing, visit, true);
    tag = run_.history.store(self, viewer_, storing, *stored, visit.by_application(), true);
    note_escape(access, *stored);
    run_.scheduler.note_change();
  }
  if (visit.is_step) run_.journal.add_update(author(visit.by_application()), access, found, stored, tag);
  return Observer::update(self, access, store_mode, update);
}

void ExploredThread::fence(Thread&, Fence fence) {
  has_only_plain_loads_ = false;
  if (!run_.history.is_settled() && quiet_upcalls_ == 0) run_.history.fence(viewer_, fence);
}

bool ExploredThread::allows_bulk_access(Thread&, const MemoryRange& from, const MemoryRange& to) {
  run_.scheduler.note_change();
  run_.history.overwrite_in_bulk(self, to.object);
  if (private_objects_.contains(from.object) && !private_objects_.contains(to.object)) private_objects_.clear();
  return true;
}

void ExploredThread::on_freeze(Thread&, Ref object) {
  if (!run_.history.is_settled() && quiet_upcalls_ == 0) run_.history.freeze(self, viewer_, object);
}

}  // namespace weft::exploration
