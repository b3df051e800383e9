// A model thread's loads, stores and updates.
#include "runtime/model/model_thread.h"

namespace weft::model {
namespace {

// The first use of a class is no sign that every run will have one.
constexpr uint32_t kMaxDisturbances = 16;
// Each thread numbers its children by itself, the same in every run, and far above the real threads.
constexpr uint64_t kModelThreadIds = 1'000'000'000;
constexpr Variable::Part kHalves[] = {Variable::Part::kLowHalf, Variable::Part::kHighHalf};

size_t element_size_of(Ref array) { return size_t{1} << array->klass()->element_shift; }

}  // namespace

Action ModelThread::access_to(Variable& variable, ActionKind kind) {
  note_escape(variable.object);
  return {.kind = kind,
          .is_reference = variable.type == BasicType::kReference,
          .through_final =
              (variable.is_final && kind == ActionKind::kLoad) || reached_through_finals_.contains(variable.object),
          .location = variable.location,
          .initial = world_.heap.initial_value(self_, variable)};
}

Value ModelThread::read(Variable& variable, AccessMode mode) {
  variable.is_judged |= is_alone() && world_.is_concluding;
  if (is_alone()) return world_.heap.read(self_, variable);
  world_.heap.note_use(variable, id_, false, mode != AccessMode::kPlain);
  auto load_part = [&](Variable& part) {
    Action action = access_to(part, ActionKind::kLoad);
    action.load_mode = mode;
    return perform(action);
  };
  Value value = 0;
  if (!variable.is_shared) {
    value = world_.heap.read(self_, variable);
  } else if (variable.is_wide() && !variable.is_atomic) {
    for (Variable::Part half : kHalves) value = value >> 32 | load_part(world_.heap.half_of(variable, half)) << 32;
  } else {
    value = load_part(variable);
  }
  if (variable.type == BasicType::kReference && value != 0 &&
      ((variable.is_final && variable.is_shared) || reached_through_finals_.contains(variable.object)))
    reached_through_finals_.insert(static_cast<ObjectName>(value));
  return value;
}

void ModelThread::write_privately(Variable& variable, Value value) {
  uint64_t place = mix(0, variable.location);
  uint64_t change = mix(place, world_.heap.read(self_, variable)) ^ mix(place, value);
  private_values_ ^= change;
  if (auto temporary = temporaries_.find(variable.object); temporary != temporaries_.end()) temporary->second ^= change;
  world_.heap.write(self_, variable, value);
}

void ModelThread::write(Variable& variable, AccessMode mode, Value value) {
  if (!is_alone()) world_.heap.note_use(variable, id_, true, mode != AccessMode::kPlain);
  if (is_alone() || !variable.is_shared) return write_privately(variable, value);
  auto store_part = [&](Variable& part, Value bits) {
    Action action = access_to(part, ActionKind::kStore);
    action.store_mode = mode;
    action.update.operand = bits;
    perform(action);
    world_.heap.write(self_, part, bits);
  };
  if (!variable.is_wide() || variable.is_atomic) return store_part(variable, value);
  progress_ = mix(progress_, value);
  for (Variable::Part half : kHalves) {
    store_part(world_.heap.half_of(variable, half), value & UINT32_MAX);
    value >>= 32;
  }
}

Value ModelThread::change(Variable& variable, AccessMode load_mode, AccessMode store_mode, const AtomicUpdate& update) {
  variable.is_judged |= is_alone() && world_.is_concluding;
  if (!is_alone()) {
    world_.heap.note_use(variable, id_, true, true);
    // It may fail with no other thread in sight, and only an action has a choice of results.
    if (update.kind == UpdateKind::kWeakCompareAndSet) world_.heap.share(variable);
  }
  if (is_alone() || !variable.is_shared) {
    Value found = world_.heap.read(self_, variable);
    std::optional<Value> changed = update.applied_to(found);
    if (changed) write_privately(variable, *changed);
    return update.returns_success() ? changed.has_value() : found;
  }
  Action action = access_to(variable, ActionKind::kUpdate);
  action.load_mode = load_mode;
  action.store_mode = store_mode;
  action.update = update;
  Value result = perform(action);
  if (update.returns_success() && !result) return result;
  if (std::optional<Value> changed = update.applied_to(update.returns_success() ? update.expected : result))
    world_.heap.write(self_, variable, *changed);
  return result;
}

// If not, it is a plain access that takes a primitive array for one of another type.
bool ModelThread::is_one_variable(const Access& access) {
  if (!access.object) give_up("it uses memory outside the heap");
  if (!access.object->klass()->is_array()) return true;
  size_t size = element_size_of(access.object);
  if (size_of(access.type) == size && access.offset % size == 0) return true;
  if (access.mode != AccessMode::kPlain) give_up("it makes one atomic access to several elements of an array");
  return false;
}

Slot ModelThread::load(Thread& self, const Access& access) {
  bool is_constant = access.field && access.field->is_static() && access.field->is_final();
  if (!is_constant && is_alone() && world_.is_concluding) world_.heap.note_judged(self, access);
  if (is_constant || is_alone() || is_unobserved()) return Observer::load(self, access);
  progress_ = 0;
  if (is_one_variable(access)) {
    Variable& variable = world_.heap.variable(self, access);
    if (access.field && access.field->name->view() == "threadStatus")
      world_.reads_thread_states |= self.last_frame.interpreted()->method->name->view() == "threadState";
    return world_.heap.slot_for(read(variable, access.mode), access.type);
  }
  ObjectName array = world_.names.name_of(self, access.object);
  BasicType type = access.object->klass()->element_type;
  size_t size = size_of(type), first = access.offset - access.offset % size;
  __uint128_t bits = 0;
  for (size_t offset = first; offset < access.offset + size_of(access.type); offset += size) {
    Variable& element = world_.heap.variable(self, {world_.names.object(array), offset, type});
    bits |= static_cast<__uint128_t>(read(element, AccessMode::kPlain)) << 8 * (offset - first);
  }
  return slot_of(bits_of(static_cast<Slot>(bits >> 8 * (access.offset - first)), access.type), access.type);
}

void ModelThread::note_unobserved_store(const Access& access) {
  ++unobserved_stores_;
  if (is_alone()) return;
  const Variable* variable = world_.heap.find(self_, access);
  if (!variable || variable->users == 0) return;
  // The library fills its caches where linked handles read them, and to no effect that a test could see.
  if (!variable->is_shared && is_library_method(*self_.last_frame.interpreted()->method)) return;
  if (++world_.disturbances <= kMaxDisturbances)
    world_.heap.revise();
  else
    is_disturbed_ = true;
}

// What a thread does alone is nobody's concern, unless it must be undone.
bool ModelThread::needs_no_record(Ref target) {
  return is_alone() && (!target || !world_.names.is_old(world_.names.name_of(self_, target)));
}

void ModelThread::store(Thread& self, const Access& access, Slot value) {
  if (access.type == BasicType::kReference && !temporaries_.empty())
    note_escape(world_.names.find(self, from_slot<Ref>(value)));
  if (is_unobserved()) {
    note_unobserved_store(access);
    return Observer::store(self, access, value);
  }
  if (needs_no_record(access.object)) {
    ++unobserved_stores_;
    return Observer::store(self, access, value);
  }
  progress_ = 0;
  if (is_one_variable(access))
    return write(world_.heap.variable(self, access), access.mode, world_.heap.value_of(self, value, access.type));

  ObjectName array = world_.names.name_of(self, access.object);
  BasicType type = access.object->klass()->element_type;
  size_t size = size_of(type);
  if ((access.offset | size_of(access.type)) % size != 0) give_up("it stores to a part of an array's element");
  for (size_t done = 0; done < size_of(access.type); done += size) {
    Variable& element = world_.heap.variable(self, {world_.names.object(array), access.offset + done, type});
    write(element, AccessMode::kPlain, bits_of(value >> 8 * done, type));
  }
}

Slot ModelThread::update(Thread& self, const Access& access, AccessMode store_mode, const AtomicUpdate& update) {
  if (access.type == BasicType::kReference) note_escape(world_.names.find(self, from_slot<Ref>(update.operand)));
  if (is_unobserved()) {
    note_unobserved_store(access);
    return Observer::update(self, access, store_mode, update);
  }
  if (!access.object && caller_of_newest_method(self).holder->name->view() == "java/lang/Thread$ThreadIdentifiers")
    return kModelThreadIds * (id_ + 1) + thread_ids_made_++;
  progress_ = 0;
  is_one_variable({access.object, access.offset, access.type, AccessMode::kVolatile});
  AtomicUpdate named = update;
  named.operand = world_.heap.value_of(self, update.operand, access.type);
  named.expected = world_.heap.value_of(self, update.expected, access.type);
  Value result = change(world_.heap.variable(self, access), access.mode, store_mode, named);
  return update.returns_success() ? result : world_.heap.slot_for(result, access.type);
}

void ModelThread::fence(Thread& self, Fence fence) {
  if (is_unobserved()) return Observer::fence(self, fence);
  progress_ = 0;
  perform({.kind = ActionKind::kFence, .fence = fence});
}

bool ModelThread::allows_bulk_access(Thread& self, const MemoryRange& from, const MemoryRange& to) {
  if (is_alone() && world_.is_concluding) world_.heap.note_all_judged(self, from.object);
  bool allows = is_unobserved() || needs_no_record(to.object);
  unobserved_stores_ += allows;
  return allows;
}

void ModelThread::on_freeze(Thread& self, Ref object) {
  if (is_alone() || is_inside_vm() || !world_.heap.has_shared_final(world_.names.find(self, object))) return;
  progress_ = 0;
  perform({.kind = ActionKind::kFreeze});
}

}  // namespace weft::model
