#include "runtime/model/model_heap.h"

#include <fmt/core.h>

#include <bit>

#include "gc/access.h"

namespace weft::model {
namespace {

using Part = Variable::Part;

uint64_t variable_key(ObjectName object, size_t offset, Part part) {
  return mix(mix(mix(0, object), offset), static_cast<uint64_t>(part));
}

const Field* field_at_offset(Ref object, size_t offset) {
  auto declared = [&](const Class& klass, bool is_static) -> const Field* {
    for (const Field& field : klass.fields) {
      if (field.offset == offset && field.is_static() == is_static) return &field;
    }
    return nullptr;
  };
  for (const Class* klass = object->klass(); klass; klass = klass->super) {
    if (const Field* field = declared(*klass, false)) return field;
  }
  return object->klass()->shape == Shape::kMirror ? declared(*class_of_mirror(object), true) : nullptr;
}

}  // namespace

Variable& ModelHeap::find_or_add(ObjectName object, size_t offset, BasicType type, Part part) {
  auto [entry, is_new] =
      by_key_.try_emplace(variable_key(object, offset, part), static_cast<Location>(variables_.size()));
  if (is_new)
    variables_.push_back({.location = entry->second, .object = object, .offset = offset, .type = type, .part = part});
  return variables_[entry->second];
}

Variable& ModelHeap::variable(Thread& self, const Access& access) {
  Variable& found = find_or_add(names_.name_of(self, access.object), access.offset, access.type, Part::kWhole);
  if (!found.suffix.empty()) return found;
  const Class& klass = *access.object->klass();
  if (klass.is_array()) {
    found.type = klass.element_type;
    found.suffix = fmt::format("[{}]", (access.offset - klass.instance_size) >> klass.element_shift);
  } else if (const Field* field = access.field ? access.field : field_at_offset(access.object, access.offset)) {
    found.type = field->type;
    found.is_final = field->is_final() && !field->is_static();
    found.is_atomic = field->is_volatile();
    found.suffix = fmt::format(".{}", field->name->view());
  } else {
    found.suffix = fmt::format("+{}", access.offset);
  }
  return found;
}

Variable& ModelHeap::half_of(const Variable& whole, Part part) {
  Variable& half = find_or_add(whole.object, whole.offset + (part == Part::kHighHalf ? 4 : 0), BasicType::kInt, part);
  half.is_final = whole.is_final;
  if (half.suffix.empty()) half.suffix = whole.suffix;
  return half;
}

Variable& ModelHeap::monitor(Thread& self, Ref object) {
  return find_or_add(names_.name_of(self, object), 0, BasicType::kVoid, Part::kMonitor);
}

Variable* ModelHeap::find(Thread& self, const Access& access) {
  auto entry = by_key_.find(variable_key(names_.find(self, access.object), access.offset, Part::kWhole));
  return entry == by_key_.end() ? nullptr : &variables_[entry->second];
}

void ModelHeap::note_use(Variable& variable, ThreadId thread, bool writes, bool is_atomic) {
  variable.users |= only(thread);
  if (writes) variable.writers |= only(thread);
  if (is_atomic && !std::exchange(variable.is_atomic, true) && variable.is_shared && variable.is_wide()) revise();
  if (variable.writers != 0 && !std::has_single_bit(variable.users)) share(variable);
}

void ModelHeap::note_judged(Thread& self, const Access& access) {
  Variable* variable = find(self, access);
  if (variable && size_of(variable->type) == size_of(access.type) && !variable->is_wide())
    variable->is_judged = true;
  else if (variable || (access.object && access.object->klass()->is_array()))
    note_all_judged(self, access.object);
}

bool ModelHeap::is_judged(Location location) const {
  return variables_[location].is_judged || judged_objects_.contains(variables_[location].object);
}

void ModelHeap::share(Variable& variable) {
  if (std::exchange(variable.is_shared, true)) return;
  if (variable.is_final) with_shared_finals_.insert(variable.object);
  revise();
}

Value ModelHeap::value_of(Thread& self, Slot slot, BasicType type) {
  return type == BasicType::kReference ? names_.name_of(self, from_slot<Ref>(slot)) : bits_of(slot, type);
}

Slot ModelHeap::slot_for(Value value, BasicType type) const {
  return type == BasicType::kReference ? to_slot(names_.object(static_cast<ObjectName>(value))) : slot_of(value, type);
}

Value ModelHeap::read(Thread& self, const Variable& variable) {
  Access access{names_.object(variable.object), variable.offset, variable.type};
  return value_of(self, Observer().load(self, access), variable.type);
}

Value ModelHeap::initial_value(Thread& self, Variable& variable) {
  if (std::exchange(variable.read_in_run, run_) != run_) variable.initial = read(self, variable);
  return variable.initial;
}

void ModelHeap::write(Thread& self, Variable& variable, Value value) {
  if (std::exchange(variable.written_in_run, run_) != run_ && names_.is_old(variable.object))
    to_undo_.emplace_back(variable.location, read(self, variable));
  store_value(names_.object(variable.object), variable.offset, variable.type, slot_for(value, variable.type));
}

void ModelHeap::end_run() {
  for (; !to_undo_.empty(); to_undo_.pop_back()) {
    auto [location, value] = to_undo_.back();
    const Variable& variable = variables_[location];
    store_value(names_.object(variable.object), variable.offset, variable.type, slot_for(value, variable.type));
  }
  ++run_;
}

std::string ModelHeap::name_of(Location location) const {
  const Variable& variable = variables_[location];
  std::string_view owner = names_.label(variable.object);
  if (variable.part != Part::kMonitor && owner.ends_with(".class")) owner.remove_suffix(6);
  std::string_view half = variable.part == Part::kLowHalf ? "the low half of " : "the high half of ";
  bool is_half = variable.part == Part::kLowHalf || variable.part == Part::kHighHalf;
  return fmt::format("{}{}{}", is_half ? half : "", owner, variable.suffix);
}

std::string ModelHeap::text_of(Location location, Value value) const {
  const Variable& variable = variables_[location];
  if (variable.part != Part::kWhole) return fmt::format("{:#x}", value);
  if (variable.suffix == ".eetop") return value ? "alive" : "not alive";
  switch (variable.type) {
    case BasicType::kReference: return names_.label(static_cast<ObjectName>(value));
    case BasicType::kBoolean: return value ? "true" : "false";
    case BasicType::kFloat: return fmt::format("{}", from_slot<float>(value));
    case BasicType::kDouble: return fmt::format("{}", from_slot<double>(value));
    case BasicType::kLong: return std::to_string(from_slot<int64_t>(value));
    default: return std::to_string(from_slot<int32_t>(slot_of(value, variable.type)));
  }
}

}  // namespace weft::model
