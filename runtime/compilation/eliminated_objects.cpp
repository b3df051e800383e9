#include "runtime/compilation/eliminated_objects.h"

#include <algorithm>

#include "gc/access.h"
#include "gc/heap.h"
#include "runtime/support/exceptions.h"
#include "sync/locking.h"

namespace weft {
namespace {

// See FrameState::is_object.
constexpr size_t kClassPosition = 0, kLengthPosition = 1, kFirstMemberValue = 3;

BasicType member_type(const Scope& object, size_t position) {
  return static_cast<BasicType>(object.values[position - 1] & 0xff);
}
size_t member_offset(const Scope& object, size_t position) { return object.values[position - 1] >> 8; }

// The program is past the allocation, and has no handler there for its failure.
Result<Ref> make_eliminated(Thread& self, const Class& klass, int32_t length) {
  size_t size = klass.is_array() ? array_size(klass, length) : klass.instance_size;
  std::byte* memory = allocate_in_tlab(self.tlab, size);
  if (!memory) memory = the_heap->allocate_slow(self, size);
  if (!memory) memory = the_heap->allocate_from_reserve(size);
  if (!memory) return throw_out_of_memory(self, Exhausted::kHeap);
  return klass.is_array() ? make_array(memory, klass, length) : make_instance(memory, klass);
}

}  // namespace

bool restore_eliminated_objects(Thread& self, std::span<const Scope> scopes,
                                std::span<InterpretedFrame* const> frames) {
  std::span<const Scope> objects = scopes.subspan(frames.size());
  HandleScope handles(self);
  std::vector<Ref*> held, made;
  for (const Scope& object : objects) {
    // Only the code kept the class loaded.
    handles.add(from_slot<Class*>(object.values[kClassPosition])->mirror());
    for (size_t position = kFirstMemberValue; position < object.values.size(); position += 2) {
      if (member_type(object, position) == BasicType::kReference)
        held.push_back(handles.add(from_slot<Ref>(object.values[position])));
    }
  }
  for (const Scope& object : objects) {
    Result<Ref> result = make_eliminated(self, *from_slot<Class*>(object.values[kClassPosition]),
                                         from_slot<int32_t>(object.values[kLengthPosition]));
    if (!result.ok()) return false;
    made.push_back(handles.add(result.value()));
  }

  auto object_numbered = [&](uint32_t number) {
    auto found =
        std::find_if(objects.begin(), objects.end(), [&](const Scope& object) { return object.bci == number; });
    WEFT_CHECK(found != objects.end());
    return *made[found - objects.begin()];
  };
  std::vector<int32_t> lock_counts(objects.size());
  auto next_held = held.begin();
  for (size_t i = 0; i < objects.size(); ++i) {
    const Scope& object = objects[i];
    for (size_t position = kFirstMemberValue; position < object.values.size(); position += 2) {
      BasicType type = member_type(object, position);
      if (member_offset(object, position) == offsetof(Object, lock_word)) {
        lock_counts[i] = from_slot<int32_t>(object.values[position]);
        continue;
      }
      store_value(*made[i], member_offset(object, position), type,
                  type == BasicType::kReference ? to_slot(**next_held++) : object.values[position]);
    }
    for (auto [position, number] : object.eliminated)
      store_field<Ref>(*made[i], member_offset(object, position), object_numbered(number));
  }
  for (size_t i = 0; i < frames.size(); ++i) {
    for (auto [position, number] : scopes[i].eliminated) {
      if (position == scopes[i].values.size()) {
        frames[i]->locked = object_numbered(number);
        continue;
      }
      ptrdiff_t operand = ptrdiff_t{position} - scopes[i].local_count;
      (operand < 0 ? frames[i]->locals()[-ptrdiff_t{position}] : frames[i]->stack()[-operand]) =
          to_slot(object_numbered(number));
    }
  }
  for (size_t i = 0; i < objects.size(); ++i) {
    for (int32_t count = lock_counts[i]; count > 0; --count) monitor_enter(self, *made[i]);
  }
  return true;
}

}  // namespace weft
