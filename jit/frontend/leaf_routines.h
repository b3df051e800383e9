// C++ functions that compiled code calls in place of library methods. They reach no safepoint.
#pragma once

#include "objects/method.h"

namespace weft::jit {

inline constexpr int32_t kDeclined = INT32_MIN;

// It takes the method's arguments, without the receiver.
struct LeafRoutine {
  std::string_view class_name, name, descriptor;
  const void* function;
  // It returns an int, even for a void method: kDeclined if the method itself must run, as when that would throw.
  bool may_decline;
};

const LeafRoutine* find_leaf_routine(const Method& method);

}  // namespace weft::jit
