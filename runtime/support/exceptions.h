// Throwing Java exceptions from C++. Each makes the exception pending, or the error that prevented it, and is a
// safepoint. Class names are in internal form; messages are modified UTF-8.
#pragma once

#include <fmt/core.h>

#include <string_view>

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

inline constexpr std::string_view kAbstractMethodError = "java/lang/AbstractMethodError",
                                  kArithmeticException = "java/lang/ArithmeticException",
                                  kArrayIndexOutOfBoundsException = "java/lang/ArrayIndexOutOfBoundsException",
                                  kArrayStoreException = "java/lang/ArrayStoreException",
                                  kClassCastException = "java/lang/ClassCastException",
                                  kClassCircularityError = "java/lang/ClassCircularityError",
                                  kClassFormatError = "java/lang/ClassFormatError",
                                  kClassNotFoundException = "java/lang/ClassNotFoundException",
                                  kIllegalAccessError = "java/lang/IllegalAccessError",
                                  kIllegalArgumentException = "java/lang/IllegalArgumentException",
                                  kIllegalMonitorStateException = "java/lang/IllegalMonitorStateException",
                                  kIllegalStateException = "java/lang/IllegalStateException",
                                  kIncompatibleClassChangeError = "java/lang/IncompatibleClassChangeError",
                                  kInstantiationError = "java/lang/InstantiationError",
                                  kInstantiationException = "java/lang/InstantiationException",
                                  kInternalError = "java/lang/InternalError",
                                  kInterruptedException = "java/lang/InterruptedException",
                                  kLinkageError = "java/lang/LinkageError",
                                  kNegativeArraySizeException = "java/lang/NegativeArraySizeException",
                                  kNoClassDefFoundError = "java/lang/NoClassDefFoundError",
                                  kNoSuchFieldError = "java/lang/NoSuchFieldError",
                                  kNoSuchMethodError = "java/lang/NoSuchMethodError",
                                  kNullPointerException = "java/lang/NullPointerException",
                                  kOutOfMemoryError = "java/lang/OutOfMemoryError",
                                  kUnsatisfiedLinkError = "java/lang/UnsatisfiedLinkError",
                                  kUnsupportedClassVersionError = "java/lang/UnsupportedClassVersionError",
                                  kUnsupportedOperationException = "java/lang/UnsupportedOperationException",
                                  kVerifyError = "java/lang/VerifyError";

// No safepoint.
inline Thrown throw_object(Thread& self, Ref exception) {
  self.pending_exception = exception;
  return {};
}
inline Ref take_exception(Thread& self) { return std::exchange(self.pending_exception, nullptr); }
// Whether the pending exception is an instance of the named boot class. No safepoint.
bool pending_exception_is(Thread& self, std::string_view class_name);

// With no message.
[[gnu::cold]] Thrown throw_new(Thread& self, std::string_view class_name);
[[gnu::cold]] Thrown throw_message(Thread& self, std::string_view class_name, std::string_view message,
                                   Ref cause = nullptr);
template <typename... Arguments>
[[gnu::cold]] Thrown throw_new(Thread& self, std::string_view class_name, fmt::format_string<Arguments...> format,
                               Arguments&&... arguments) {
  return throw_message(self, class_name, fmt::format(format, std::forward<Arguments>(arguments)...));
}

// Makes what throw_out_of_memory and throw_stack_overflow need. During boot.
Result<> prepare_exhaustion_errors(Thread& self);

// These need neither stack nor free heap.
enum class Exhausted { kHeap, kMetaspace, kArraySize };
[[gnu::cold]] Thrown throw_out_of_memory(Thread& self, Exhausted what);
[[gnu::cold]] Thrown throw_stack_overflow(Thread& self);

// The failures of instructions, worded as programs expect.
[[gnu::cold]] Thrown throw_null_pointer(Thread& self);
[[gnu::cold]] Thrown throw_division_by_zero(Thread& self);
[[gnu::cold]] Thrown throw_index_out_of_bounds(Thread& self, int32_t index, int32_t length);
[[gnu::cold]] Thrown throw_class_cast(Thread& self, const Class& actual, const Class& wanted);
[[gnu::cold]] Thrown throw_array_store(Thread& self, const Class& actual);
[[gnu::cold]] Thrown throw_not_monitor_owner(Thread& self);

// For C++ that recurses as deep as its input says.
inline Result<> check_c_stack(Thread& self) {
  if (static_cast<const std::byte*>(__builtin_frame_address(0)) < self.c_stack_limit) return throw_stack_overflow(self);
  return {};
}

}  // namespace weft
