// A JNI function table that notes which of its functions this library calls, and passes every call on.
#pragma once

#include <jni.h>

#include <cstddef>

inline constexpr size_t kJniTableLength = sizeof(JNINativeInterface_) / sizeof(void*);
inline constexpr size_t kThunkBytes = 16;
static_assert(kJniTableLength <= 256);

#pragma GCC visibility push(hidden)
extern "C" {
[[gnu::used]] inline bool jni_function_was_called[256];
[[gnu::used]] inline const JNINativeInterface_* real_jni_table;
extern const char jni_thunks[];
}
#pragma GCC visibility pop

// In assembly, as some functions are variadic. What the JDK's own libraries call does not count.
asm(R"(
  .pushsection .text
  .p2align 4
jni_thunks:
  .set .Lindex, 0
  .rept 256
    mov $.Lindex, %r11d
    jmp 1f
    .p2align 4
    .set .Lindex, .Lindex + 1
  .endr
1:
  lea __ehdr_start(%rip), %r10
  cmp %r10, (%rsp)
  jb 2f
  lea _etext(%rip), %r10
  cmp %r10, (%rsp)
  jae 2f
  lea jni_function_was_called(%rip), %r10
  movb $1, (%r10, %r11)
2:
  mov real_jni_table(%rip), %r10
  jmp *(%r10, %r11, 8)
  .hidden _etext
  .popsection
)");

// For one thread. The first call comes before any other thread's.
inline void watch_jni_table(JNIEnv* env) {
  static const void* thunks[kJniTableLength];
  if (!real_jni_table) {
    for (size_t i = 0; i < kJniTableLength; ++i) thunks[i] = jni_thunks + i * kThunkBytes;
    real_jni_table = env->functions;
  }
  env->functions = reinterpret_cast<const JNINativeInterface_*>(thunks);
}
