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

ptrdiff_t count_references(const Scope& object) {
  ptrdiff_t count = 0;
  for (size_t position = kFirstMemberValue; position < object.values.size(); position += 2)
    count += member_type(object, position) == BasicType::kReference;
  return count;
}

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
  std::vector<bool> exists;
  for (const Scope& object : objects) {
    // Only the code kept the class loaded.
    handles.add(from_slot<Class*>(object.values[kClassPosition])->mirror());
    for (size_t position = kFirstMemberValue; position < object.values.size(); position += 2) {
      if (member_type(object, position) == BasicType::kReference)
        held.push_back(handles.add(from_slot<Ref>(object.values[position])));
    }
  }
  auto first_held = held.begin();
  for (const Scope& object : objects) {
    // Only the two references of an identity lie at offset 0.
    bool has_identity = object.values.size() > kFirstMemberValue && member_offset(object, kFirstMemberValue) == 0;
    exists.push_back(has_identity && *first_held[0] != *first_held[1]);
    if (exists.back()) made.push_back(first_held[0]);
    first_held += count_references(object);
    if (exists.back()) continue;
    Result<Ref> result = make_eliminated(self, *from_slot<Class*>(object.values[kClassPosition]),
                                         from_slot<int32_t>(object.values[kLengthPosition]));
    if (!result.ok()) return false;
    made.push_back(handles.add(result.value()));
  }

  // An identity may have been eliminated in its turn.
  auto object_numbered = [&](uint32_t number) {
    for (;;) {
      auto found = std::ranges::find(objects, number, &Scope::bci);
      WEFT_CHECK(found != objects.end());
      auto index = static_cast<size_t>(found - objects.begin());
      if (!exists[index] || found->eliminated.empty() || found->eliminated[0].position != kFirstMemberValue)
        return *made[index];
      number = found->eliminated[0].object_number;
    }
  };
  std::vector<int32_t> lock_counts(objects.size());
  auto next_held = held.begin();
  for (size_t i = 0; i < objects.size(); ++i) {
    const Scope& object = objects[i];
    for (size_t position = kFirstMemberValue; position < object.values.size(); position += 2) {
      BasicType type = member_type(object, position);
      size_t offset = member_offset(object, position);
      Slot value = type == BasicType::kReference ? to_slot(**next_held++) : object.values[position];
      if (exists[i] || offset == 0) continue;
      offset == offsetof(Object, lock_word) ? void(lock_counts[i] = from_slot<int32_t>(value))
                                            : store_value(*made[i], offset, type, value);
    }
    for (auto [position, number] : object.eliminated) {
      if (!exists[i]) store_field<Ref>(*made[i], member_offset(object, position), object_numbered(number));
    }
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
