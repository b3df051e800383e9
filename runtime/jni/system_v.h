// How the System V convention passes the arguments of a Java frame to a C function.
#pragma once

#include <cstddef>
#include <cstdint>

#include "objects/descriptor.h"
#include "objects/method.h"

namespace weft {

inline constexpr uint32_t kIntegerArgumentRegisters = 6, kVectorArgumentRegisters = 8;

struct NativePlace {
  enum Kind : uint8_t {
    kInteger,  // rdi, rsi, rdx, rcx, r8 and r9, then rax for a variadic call. Of a result, rax and rdx.
    kVector,
    kStack,  // Counted in words.
    // These three are the foreign linker's own, and the function does not see them.
    kFunction,
    kResultBuffer,
    kErrnoBuffer,
  };

  Kind kind;
  uint32_t index = 0;
};

// The foreign linker's buffer for a result in two registers has room for the whole of each.
constexpr size_t bytes_in_result_buffer(NativePlace place) { return place.kind == NativePlace::kVector ? 16 : 8; }

struct NativeArgument {
  enum Source : uint8_t {
    kValue,
    kHandle,       // The frame's slots are roots already, so they serve as local references.
    kHeapAddress,  // An object or null, plus the offset in the next slot.
    kEnvironment,
    kClass,  // The handle of the method's holder.
  };

  Source source;
  uint32_t slot;
  NativePlace place;
};

constexpr bool travels_in_xmm(BasicType type) { return type == BasicType::kFloat || type == BasicType::kDouble; }

template <typename Visit>
void for_each_jni_argument(const Method& method, Visit&& visit) {
  using enum NativeArgument::Source;
  visit(NativeArgument{kEnvironment, 0, {NativePlace::kInteger, 0}});
  visit(NativeArgument{method.is_static() ? kClass : kHandle, 0, {NativePlace::kInteger, 1}});
  uint32_t slot = method.is_static() ? 0 : 1, integers = 2, vectors = 0, words = 0;
  auto next_place = [&](BasicType type) -> NativePlace {
    if (travels_in_xmm(type) && vectors < kVectorArgumentRegisters) return {NativePlace::kVector, vectors++};
    if (!travels_in_xmm(type) && integers < kIntegerArgumentRegisters) return {NativePlace::kInteger, integers++};
    return {NativePlace::kStack, words++};
  };
  for_each_parameter(method.descriptor->view(), [&](std::string_view parameter) {
    BasicType type = basic_type_of(parameter[0]);
    visit(NativeArgument{type == BasicType::kReference ? kHandle : kValue, slot, next_place(type)});
    slot += slots_of(type);
  });
}

// The argument registers in memory. The assembly files know this layout.
struct NativeRegisters {
  uint64_t integers[kIntegerArgumentRegisters];
  uint64_t vectors[kVectorArgumentRegisters];

  uint64_t& at(NativePlace place, uint64_t* stack) {
    return (place.kind == NativePlace::kInteger  ? integers
            : place.kind == NativePlace::kVector ? vectors
                                                 : stack)[place.index];
  }
};
static_assert(offsetof(NativeRegisters, vectors) == 48 && sizeof(NativeRegisters) == 112);

}  // namespace weft
