#pragma once

#include <cstdint>

namespace weft {

// JVMS 4.1, 4.5 and 4.6.
inline constexpr uint16_t kAccPublic = 0x1, kAccPrivate = 0x2, kAccProtected = 0x4, kAccStatic = 0x8, kAccFinal = 0x10,
                          kAccSynchronized = 0x20, kAccSuper = 0x20, kAccVolatile = 0x40, kAccBridge = 0x40,
                          kAccTransient = 0x80, kAccVarargs = 0x80, kAccNative = 0x100, kAccInterface = 0x200,
                          kAccAbstract = 0x400, kAccStrict = 0x800, kAccSynthetic = 0x1000, kAccAnnotation = 0x2000,
                          kAccEnum = 0x4000, kAccModule = 0x8000;

struct AccessFlags {
  uint16_t access_flags;

  bool is_public() const { return access_flags & kAccPublic; }
  bool is_private() const { return access_flags & kAccPrivate; }
  bool is_protected() const { return access_flags & kAccProtected; }
  bool is_static() const { return access_flags & kAccStatic; }
  bool is_final() const { return access_flags & kAccFinal; }
  bool is_abstract() const { return access_flags & kAccAbstract; }
};

}  // namespace weft
