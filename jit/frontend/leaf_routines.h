// C++ functions that compiled code calls in place of library methods. They reach no safepoint.
#pragma once

#include "objects/method.h"
#include "objects/object.h"

namespace weft::jit {

inline constexpr int32_t kDeclined = INT32_MIN;

// It takes the method's arguments, without the receiver.
struct LeafRoutine {
  std::string_view class_name, name, descriptor;
  const void* function;
  // It returns an int, even for a void method: kDeclined if the method itself must run, as when that would throw.
  bool may_decline;
  // Set if it touches nothing but the elements of arrays of one type.
  BasicType elements = BasicType::kVoid;
  bool is_pure = false;  // It touches no memory at all.
};

const LeafRoutine* find_leaf_routine(const Method& method);

// For the files that define routines.

std::span<const LeafRoutine> array_routines();
std::span<const LeafRoutine> big_integer_routines();

template <typename Function>
const void* routine(Function* function) {
  return reinterpret_cast<const void*>(function);
}

// Routines are bulk operations, as in gc/access.h, and never run under a sanitizer.
template <typename T>
T* elements_of(Ref array) {
  return address_in<T>(array, array_base_offset(sizeof(T)));
}

}  // namespace weft::jit
