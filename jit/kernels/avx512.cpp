#include "jit/kernels/prelude.h"

#pragma clang attribute push([[gnu::target("avx512bw,avx512vl,avx512vbmi,vaes,vpclmulqdq,bmi,bmi2")]], \
                             apply_to = function)

namespace weft::jit::kernels::avx512 {
namespace {

constexpr size_t kVectorBytes = 64;

#include "jit/kernels/lanes.h"

using Blocks = Lanes<uint64_t, 8>;

// As in avx2.cpp. Compressing straight into memory is very slow on some processors.
template <typename V, typename Choice, typename T>
[[gnu::always_inline]] inline size_t distribute(V vector, Choice choice, T* front, T* back) {
  __m512i bits = as_lanes<uint64_t>(vector), none = {};
  unsigned chosen = sizeof(T) == 4 ? _mm512_cmplt_epi32_mask(choice, none) : _mm512_cmplt_epi64_mask(choice, none);
  size_t others = kLanesIn<V> - static_cast<size_t>(std::popcount(chosen));
  if constexpr (sizeof(T) == 4) {
    store(front, _mm512_mask_compress_epi32(bits, chosen, bits));
    _mm512_mask_storeu_epi32(back - others, (1U << others) - 1, _mm512_mask_compress_epi32(bits, ~chosen, bits));
  } else {
    store(front, _mm512_mask_compress_epi64(bits, chosen, bits));
    _mm512_mask_storeu_epi64(back - others, (1U << others) - 1, _mm512_mask_compress_epi64(bits, ~chosen, bits));
  }
  return kLanesIn<V> - others;
}

#include "jit/kernels/coding_loops.h"
#include "jit/kernels/text_loops.h"

}  // namespace

constinit const TextKernels kText = text_kernels();
constinit const CodingKernels kCoding = coding_kernels();

}  // namespace weft::jit::kernels::avx512

#pragma clang attribute pop
