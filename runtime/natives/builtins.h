// Methods of boot classes that the VM implements in C++. They run in the Running state with no JNI transition, under
// an interpreted frame of their own.
//
//   Result<int32_t> example(Thread& self, Ref receiver, int64_t argument);  // Or plain int32_t.
//   const BuiltinClass kExample("java/lang/Example", {builtin<example>("name", "(J)I")});
//
// A static method has no receiver parameter. A reference argument is a Ref, stale after the first safepoint.
#pragma once

#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Argument slot i is locals[-i]. The result is ignored if an exception is pending.
using BuiltinFunction = Slot (*)(Thread& self, Slot* locals);

struct Builtin {
  std::string_view name, descriptor;
  BuiltinFunction function;
};

// Registers, at load time, builtins for the methods of one class. Several may name the same class.
struct BuiltinClass {
  BuiltinClass(std::string_view class_name, std::initializer_list<Builtin> builtins);
};

// Turns the registered methods of a new boot class into MethodKind::kBuiltin. They keep their access flags.
void bind_builtins(Class& klass);
BuiltinFunction builtin_function(const Method& method);
// Gives one method of such a class a function and a builtin index of its own. Only while the VM boots.
void rebind_builtin(Method& method, BuiltinFunction function);
inline constexpr size_t kMaxBuiltins = 1024;

namespace builtin_detail {

template <typename T>
Slot result_slot(T value) {
  return to_slot(value);
}
template <typename T>
Slot result_slot(Result<T> result) {
  if constexpr (std::is_void_v<T>)
    return 0;
  else
    return result.ok() ? to_slot(result.value()) : 0;
}

template <auto kFunction, typename R, typename... Parameters>
Slot adapt(Thread& self, [[maybe_unused]] Slot* cursor, R (*)(Thread&, Parameters...)) {
  struct Call {
    Call(Thread& thread, Parameters... arguments) {
      if constexpr (std::is_void_v<R>)
        kFunction(thread, arguments...);
      else
        result = result_slot(kFunction(thread, arguments...));
    }
    Slot result = 0;
  };
  return Call{self, next_argument<Parameters>(cursor)...}.result;  // Braces evaluate left to right.
}

}  // namespace builtin_detail

template <auto kFunction>
constexpr Builtin builtin(std::string_view name, std::string_view descriptor) {
  return {name, descriptor,
          [](Thread& self, Slot* locals) { return builtin_detail::adapt<kFunction>(self, locals, kFunction); }};
}

// The registerNatives() of a class whose natives are all builtins.
inline constexpr Builtin kNothingToRegister{"registerNatives", "()V", [](Thread&, Slot*) { return Slot{0}; }};

}  // namespace weft
