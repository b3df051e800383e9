// Calls from Java to C through the foreign linker.
//
// MethodHandle.linkToNative takes a NativeEntryPoint as its last argument. What the library keeps there as the address
// of a stub is a Method whose entry is that stub, so the primitive passes control on as linkToStatic does. The stub's
// frame holds the NativeEntryPoint, and the library frees the stub only once that is unreachable.
#pragma once

#include "runtime/loading/known.h"

namespace weft {

inline constexpr std::string_view kNativeEntryPoint = "jdk/internal/foreign/abi/NativeEntryPoint";
inline constinit KnownField<Method*> downcall_target(kNativeEntryPoint, "downcallStubAddress");

}  // namespace weft
