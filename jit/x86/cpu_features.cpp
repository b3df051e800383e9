#include "jit/x86/cpu_features.h"

#include <cpuid.h>

#include "base/flags.h"

namespace weft::jit {
namespace {

CpuFeatures detect_cpu_features() {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  bool has_extended_leaf = __get_cpuid(0x8000'0001, &eax, &ebx, &ecx, &edx);
  // For AVX and FMA the builtin also checks that the kernel saves their registers.
  return {.sse41 = __builtin_cpu_supports("sse4.1"),
          .popcnt = __builtin_cpu_supports("popcnt"),
          .lzcnt = has_extended_leaf && (ecx & bit_LZCNT),
          .bmi1 = __builtin_cpu_supports("bmi"),
          .bmi2 = __builtin_cpu_supports("bmi2"),
          .avx = __builtin_cpu_supports("avx"),
          .avx2 = __builtin_cpu_supports("avx2"),
          .fma = __builtin_cpu_supports("fma")};
}

}  // namespace

const CpuFeatures& cpu_features() {
  static constexpr CpuFeatures kBaseline;
  static const CpuFeatures kDetected = detect_cpu_features();
  return flags.UseCpuExtensions ? kDetected : kBaseline;
}

}  // namespace weft::jit
