#include "runtime/observation/observer.h"

#include <atomic>

#include "gc/access.h"
#include "sync/locking.h"

namespace weft {
namespace {

bool is_misaligned_primitive(const Access& access) {
  return access.type != BasicType::kReference && access.offset % size_of(access.type) != 0;
}

uint64_t exchange_bits(const Access& access, uint64_t expected, uint64_t desired) {
  auto exchange = [&]<typename T>(T) {
    return bits_of(to_slot(compare_and_exchange_field(access.object, access.offset, from_slot<T>(expected),
                                                      from_slot<T>(desired))),
                   access.type);
  };
  if (access.type == BasicType::kReference) return exchange(Ref{});
  switch (size_of(access.type)) {
    case 1: return exchange(int8_t{});
    case 2: return exchange(int16_t{});
    case 4: return exchange(int32_t{});
    default: return exchange(int64_t{});
  }
}

}  // namespace

uint64_t bits_of(Slot value, BasicType type) {
  return type == BasicType::kReference ? value : AtomicUpdate::low_bytes(value, size_of(type));
}

Slot slot_of(uint64_t bits, BasicType type) {
  if (type == BasicType::kByte) return to_slot(from_slot<int8_t>(bits));
  return type == BasicType::kShort ? to_slot(from_slot<int16_t>(bits)) : bits;
}

// Any mode but plain is as strong as volatile here.
Slot Observer::load(Thread&, const Access& access) {
  if (is_misaligned_primitive(access)) {
    uint64_t bits = 0;
    read_primitives(access.object, access.offset, &bits, size_of(access.type));
    return slot_of(bits, access.type);
  }
  if (access.type == BasicType::kReference && is_referent(access.object, access.offset))
    return to_slot(load_referent(access.object, true));
  return load_value(access.object, access.offset, access.type, access.mode != AccessMode::kPlain);
}

void Observer::store(Thread&, const Access& access, Slot value) {
  if (is_misaligned_primitive(access))
    return write_primitives(access.object, access.offset, &value, size_of(access.type));
  store_value(access.object, access.offset, access.type, value, access.mode != AccessMode::kPlain);
}

Slot Observer::update(Thread&, const Access& access, AccessMode, const AtomicUpdate& update) {
  for (;;) {
    uint64_t found = bits_of(load_value(access.object, access.offset, access.type, true), access.type);
    std::optional<uint64_t> changed = update.applied_to(found);
    if (changed && exchange_bits(access, found, *changed) != found) continue;
    return update.returns_success() ? changed.has_value() : slot_of(found, access.type);
  }
}

void Observer::fence(Thread&, Fence) { std::atomic_thread_fence(std::memory_order_seq_cst); }

void Observer::enter_monitor(Thread& self, Ref object) { monitor_enter(self, object); }

bool Observer::exit_monitor(Thread& self, Ref object) { return monitor_exit(self, object); }

void report_new_arrays(Thread& self, Ref array, int dimensions) {
  self.observer->on_allocation(self, array);
  for (int32_t i = 0; dimensions > 1 && i < array_length(array); ++i)
    report_new_arrays(self, load_element<Ref>(array, i), dimensions - 1);
}

}  // namespace weft
