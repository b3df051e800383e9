// Finds the functions of native methods.
#pragma once

#include <string>
#include <string_view>

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// The symbols that the JNI specification gives a method, without and with its parameters. Empty if it gives none.
std::string short_native_name(std::string_view class_name, std::string_view method_name);
std::string long_native_name(std::string_view class_name, std::string_view method_name, std::string_view descriptor);

// Searches the libraries of the method's loader, or throws UnsatisfiedLinkError. A safepoint.
Result<void*> link_native_method(Thread& self, Method& method);

inline Result<void*> native_function_of(Thread& self, Method& method) {
  // Pairs with the release that binds the method: publishes what the library did before.
  if (void* function = method.native_function.load_acquire()) return function;
  return link_native_method(self, method);
}

}  // namespace weft
