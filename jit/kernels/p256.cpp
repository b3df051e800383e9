#include "jit/kernels/kernels.h"

namespace weft::jit::kernels {

// The prime is -1 modulo 2^52, so a low column is cleared by adding the prime times that column's own limb.
[[gnu::target("bmi2")]] void multiply_p256(const uint64_t* a, const uint64_t* b, uint64_t* product) {
  constexpr uint64_t kMask = (uint64_t{1} << 52) - 1;
  constexpr uint64_t kPrime[] = {kMask, kMask >> 8, 0, uint64_t{1} << 36, 0xffff'ffff'0000};
  using Column = unsigned __int128;
  uint64_t limbs[10], reduced[5];
  Column column = 0;
#pragma unroll
  for (int k = 0; k < 9; ++k) {
#pragma unroll
    for (int i = 0; i < 5; ++i) {
      if (i > k || k - i > 4) continue;
      column += Column{a[i]} * b[k - i];
      if (i < k) column += Column{limbs[i]} * kPrime[k - i];
    }
    limbs[k] = static_cast<uint64_t>(column) & kMask;
    column = (column >> 52) + (k < 5 ? limbs[k] : 0);
  }
  limbs[9] = static_cast<uint64_t>(column);

  int64_t borrow = 0;
#pragma unroll
  for (int i = 0; i < 5; ++i) {
    int64_t difference = static_cast<int64_t>(limbs[5 + i] - kPrime[i]) + borrow;
    reduced[i] = static_cast<uint64_t>(difference) & (i < 4 ? kMask : UINT64_MAX);
    borrow = difference >> 52;
  }
  auto was_reduced = static_cast<uint64_t>(borrow >> 63);
  asm("" : "+r"(was_reduced));  // Or the optimiser might branch on it.
#pragma unroll
  for (int i = 0; i < 5; ++i) product[i] = (limbs[5 + i] & was_reduced) | (reduced[i] & ~was_reduced);
}

}  // namespace weft::jit::kernels
