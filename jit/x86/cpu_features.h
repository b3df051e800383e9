#pragma once

namespace weft::jit {

// The extensions beyond SSE2 that generated code may use.
struct CpuFeatures {
  bool sse41 = false, popcnt = false, lzcnt = false, bmi1 = false, bmi2 = false, avx = false, avx2 = false, fma = false;
};

// What CPUID reports, or none of them under -XX:-UseCpuExtensions.
const CpuFeatures& cpu_features();

}  // namespace weft::jit
