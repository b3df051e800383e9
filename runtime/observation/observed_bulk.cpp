#include "runtime/observation/observed_bulk.h"

#include "gc/access.h"
#include "threads/handles.h"

namespace weft {
namespace {

// Unsafe's (Object base, long offset) among a method's arguments.
struct BaseAndOffset {
  Ref base() const { return from_slot<Ref>(slots[0]); }
  size_t offset() const { return slots[-1]; }
  Access at(size_t distance, BasicType type) const { return {base(), offset() + distance, type}; }

  const Slot* slots;
};

BasicType integer_type_of_size(size_t bytes) {
  if (bytes <= 2) return bytes == 1 ? BasicType::kByte : BasicType::kShort;
  return bytes == 4 ? BasicType::kInt : BasicType::kLong;
}

// Whole elements of the target, if the range allows.
size_t unit_for(BaseAndOffset target, size_t bytes) {
  size_t element = target.base() ? size_t{1} << target.base()->klass()->element_shift : 1;
  return (target.offset() | bytes) % element == 0 ? element : 1;
}

// A swap size of 0 leaves the bytes as they are.
Slot copy_observed_memory(Thread& self, Slot* arguments, size_t swap_size, FunctionRef<Slot()> as_usual) {
  BaseAndOffset from{arguments - 1}, to{arguments - 4};
  size_t bytes = arguments[-7];
  if (self.observer->allows_bulk_access(self, {from.base(), from.offset(), bytes}, {to.base(), to.offset(), bytes}))
    return as_usual();
  size_t unit = swap_size != 0 ? swap_size : unit_for(to, bytes);
  BasicType type = integer_type_of_size(unit);
  bool backwards = from.base() == to.base() && to.offset() > from.offset();
  for (size_t done = 0; done < bytes; done += unit) {
    size_t distance = backwards ? bytes - done - unit : done;
    Slot value = self.observer->load(self, from.at(distance, type));
    self.observer->store(self, to.at(distance, type),
                         swap_size != 0 ? __builtin_bswap64(value) >> (64 - 8 * unit) : value);
  }
  return 0;
}

template <typename Visit>
void for_each_variable(const Class& klass, size_t array_length, Visit visit) {
  for (size_t i = 0; i < array_length; ++i) visit(klass.instance_size + (i << klass.element_shift), klass.element_type);
  for (const Class* holder = &klass; holder; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (!field.is_static()) visit(field.offset, field.type);
    }
  }
}

}  // namespace

Slot observe_array_copy(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual) {
  auto source = [=] { return from_slot<Ref>(arguments[0]); };
  auto target = [=] { return from_slot<Ref>(arguments[-2]); };
  auto from = from_slot<int32_t>(arguments[-1]), to = from_slot<int32_t>(arguments[-3]);
  auto length = from_slot<int32_t>(arguments[-4]);
  // What is going to throw touches nothing.
  if (!source() || !target()) return as_usual();
  const Class& klass = *target()->klass();
  if (!klass.is_array() || !source()->klass()->is_array() || source()->klass()->element_type != klass.element_type ||
      (from | to | length) < 0 || length > array_length(source()) - from || length > array_length(target()) - to)
    return as_usual();

  auto offset_of = [&](size_t index) { return klass.instance_size + (index << klass.element_shift); };
  size_t bytes = static_cast<size_t>(length) << klass.element_shift;
  if (self.observer->allows_bulk_access(self, {source(), offset_of(from), bytes}, {target(), offset_of(to), bytes}))
    return as_usual();
  bool backwards = source() == target() && to > from;
  for (int32_t done = 0; done < length; ++done) {
    int32_t i = backwards ? length - 1 - done : done;
    Slot value = self.observer->load(self, {source(), offset_of(from + i), klass.element_type});
    if (klass.element_type == BasicType::kReference && value &&
        !from_slot<Ref>(value)->klass()->is_subtype_of(klass.component)) {
      arguments[-1] = to_slot(from + i);
      arguments[-3] = to_slot(to + i);
      arguments[-4] = to_slot(1);
      return as_usual();
    }
    self.observer->store(self, {target(), offset_of(to + i), klass.element_type}, value);
  }
  return 0;
}

Slot observe_clone(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual) {
  Rooted copy(self, from_slot<Ref>(as_usual()));
  if (self.pending_exception) return 0;
  auto original = [=] { return from_slot<Ref>(arguments[0]); };
  const Class& klass = *copy.get()->klass();
  size_t length = klass.is_array() ? array_length(copy.get()) : 0;
  size_t first = klass.is_array() ? klass.instance_size : sizeof(Object);
  size_t bytes = klass.instance_size + (length << klass.element_shift) - first;
  self.observer->on_allocation(self, copy.get());
  if (self.observer->allows_bulk_access(self, {original(), first, bytes}, {copy.get(), first, bytes}))
    return to_slot(copy.get());

  for_each_variable(klass, length, [&](size_t offset, BasicType type) { store_value(copy.get(), offset, type, 0); });
  for_each_variable(klass, length, [&](size_t offset, BasicType type) {
    Slot value = self.observer->load(self, {original(), offset, type});
    self.observer->store(self, {copy.get(), offset, type}, value);
  });
  if (!klass.is_array()) self.observer->on_freeze(self, copy.get());
  return to_slot(copy.get());
}

Slot observe_memory_copy(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual) {
  return copy_observed_memory(self, arguments, 0, as_usual);
}

Slot observe_swapping_copy(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual) {
  return copy_observed_memory(self, arguments, arguments[-9], as_usual);
}

Slot observe_memory_fill(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual) {
  BaseAndOffset to{arguments - 1};
  size_t bytes = arguments[-4];
  if (self.observer->allows_bulk_access(self, {}, {to.base(), to.offset(), bytes})) return as_usual();
  size_t unit = unit_for(to, bytes);
  Slot pattern = (arguments[-6] & UINT8_MAX) * (UINT64_MAX / UINT8_MAX);
  for (size_t done = 0; done < bytes; done += unit)
    self.observer->store(self, to.at(done, integer_type_of_size(unit)), pattern);
  return 0;
}

}  // namespace weft
