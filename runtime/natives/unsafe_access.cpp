// jdk.internal.misc.Unsafe's loads, stores and fences. The library writes the weaker modes in terms of volatile, so
// they are builtins too, each with its own mode. With a null base, the offset is an address.
#include <atomic>

#include "gc/access.h"
#include "runtime/natives/builtins.h"

namespace weft {
namespace {

// C++ has no misaligned atomic. Java promises no atomicity there, and x86 orders a plain copy like any other access.
template <typename T>
bool is_misaligned(int64_t offset) {
  return std::is_arithmetic_v<T> && (offset & static_cast<int64_t>(sizeof(T) - 1)) != 0;
}

template <typename T, AccessMode kMode>
T unsafe_get(Thread&, Ref, Ref base, int64_t offset) {
  if (is_misaligned<T>(offset)) [[unlikely]] {
    T value;
    read_primitives(base, offset, &value, sizeof value);
    return value;
  }
  if constexpr (std::is_same_v<T, Ref>) {
    if (is_snapshot_barrier_on() && is_referent(base, offset)) [[unlikely]]
      return load_referent(base, true);
  }
  return load_field<T, kMode>(base, offset);
}

template <typename T, AccessMode kMode>
void unsafe_put(Thread&, Ref, Ref base, int64_t offset, T value) {
  if (is_misaligned<T>(offset)) [[unlikely]] {
    write_primitives(base, offset, &value, sizeof value);
    if (store_needs_fence(kMode)) std::atomic_thread_fence(std::memory_order_seq_cst);
    return;
  }
  store_field<T, kMode>(base, offset, value);
}

template <typename T>
T unsafe_exchange(Thread&, Ref, Ref base, int64_t offset, T expected, T desired) {
  return compare_and_exchange_field<T>(base, offset, expected, desired);
}

template <typename T>
bool unsafe_compare_and_set(Thread&, Ref, Ref base, int64_t offset, T expected, T desired) {
  return compare_and_exchange_field<T>(base, offset, expected, desired) == expected;
}

template <std::memory_order kOrder>
void unsafe_fence(Thread&, Ref) {
  std::atomic_thread_fence(kOrder);
}

#define WEFT_OBJECT "Ljava/lang/Object;"
#define WEFT_GET_AND_PUT(getter, setter, T, descriptor, mode)                        \
  builtin<unsafe_get<T, AccessMode::mode>>(getter, "(" WEFT_OBJECT "J)" descriptor), \
      builtin<unsafe_put<T, AccessMode::mode>>(setter, "(" WEFT_OBJECT "J" descriptor ")V")
#define WEFT_ALL_MODES(name, T, descriptor)                                                         \
  WEFT_GET_AND_PUT("get" name, "put" name, T, descriptor, kPlain),                                  \
      WEFT_GET_AND_PUT("get" name "Opaque", "put" name "Opaque", T, descriptor, kOpaque),           \
      WEFT_GET_AND_PUT("get" name "Acquire", "put" name "Release", T, descriptor, kAcquireRelease), \
      WEFT_GET_AND_PUT("get" name "Volatile", "put" name "Volatile", T, descriptor, kVolatile)
#define WEFT_UNALIGNED(name, T, descriptor) \
  WEFT_GET_AND_PUT("get" name "Unaligned", "put" name "Unaligned", T, descriptor, kPlain)
#define WEFT_ATOMIC_UPDATES(name, T, descriptor)                                                                    \
  builtin<unsafe_exchange<T>>("compareAndExchange" name, "(" WEFT_OBJECT "J" descriptor descriptor ")" descriptor), \
      builtin<unsafe_compare_and_set<T>>("compareAndSet" name, "(" WEFT_OBJECT "J" descriptor descriptor ")Z")

const BuiltinClass kUnsafeAccessBuiltins("jdk/internal/misc/Unsafe",
                                         {
                                             WEFT_ALL_MODES("Boolean", bool, "Z"),
                                             WEFT_ALL_MODES("Byte", int8_t, "B"),
                                             WEFT_ALL_MODES("Char", uint16_t, "C"),
                                             WEFT_ALL_MODES("Short", int16_t, "S"),
                                             WEFT_ALL_MODES("Int", int32_t, "I"),
                                             WEFT_ALL_MODES("Long", int64_t, "J"),
                                             WEFT_ALL_MODES("Float", float, "F"),
                                             WEFT_ALL_MODES("Double", double, "D"),
                                             WEFT_ALL_MODES("Reference", Ref, WEFT_OBJECT),
                                             WEFT_UNALIGNED("Char", uint16_t, "C"),
                                             WEFT_UNALIGNED("Short", int16_t, "S"),
                                             WEFT_UNALIGNED("Int", int32_t, "I"),
                                             WEFT_UNALIGNED("Long", int64_t, "J"),
                                             WEFT_ATOMIC_UPDATES("Int", int32_t, "I"),
                                             WEFT_ATOMIC_UPDATES("Long", int64_t, "J"),
                                             WEFT_ATOMIC_UPDATES("Reference", Ref, WEFT_OBJECT),
                                             builtin<unsafe_fence<std::memory_order_acquire>>("loadFence", "()V"),
                                             builtin<unsafe_fence<std::memory_order_release>>("storeFence", "()V"),
                                             builtin<unsafe_fence<std::memory_order_release>>("storeStoreFence", "()V"),
                                             builtin<unsafe_fence<std::memory_order_seq_cst>>("fullFence", "()V"),
                                         });

#undef WEFT_ATOMIC_UPDATES
#undef WEFT_UNALIGNED
#undef WEFT_ALL_MODES
#undef WEFT_GET_AND_PUT
#undef WEFT_OBJECT

}  // namespace
}  // namespace weft
