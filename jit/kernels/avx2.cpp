#include "jit/kernels/prelude.h"

#pragma clang attribute push([[gnu::target("avx2,bmi,bmi2,aes,pclmul")]], apply_to = function)

namespace weft::jit::kernels::avx2 {
namespace {

constexpr size_t kVectorBytes = 32;

#include "jit/kernels/lanes.h"

using Blocks = Block;

// For each set of the eight words of a vector: the indices of those in it, and then of the others.
constexpr auto kChosenFirst = [] {
  std::array<std::array<uint8_t, 8>, 256> orders = {};
  for (unsigned chosen = 0; chosen < orders.size(); ++chosen) {
    int front = 0, back = std::popcount(chosen);
    for (uint8_t word = 0; word < 8; ++word) orders[chosen][chosen >> word & 1 ? front++ : back++] = word;
  }
  return orders;
}();

// Puts the chosen lanes at `front` and the others before `back`, and returns how many are chosen. It may write a whole
// vector at each place.
template <typename V, typename Choice, typename T>
[[gnu::always_inline]] inline size_t distribute(V vector, Choice choice, T* front, T* back) {
  auto chosen = static_cast<unsigned>(_mm256_movemask_ps(as_lanes<float>(choice)));
  auto order = converted<uint32_t>(load<Lanes<uint8_t, 8>>(&kChosenFirst[chosen]));
  __m256i ordered = _mm256_permutevar8x32_epi32(as_lanes<uint32_t>(vector), order);
  store(front, ordered);
  store(back - kLanesIn<V>, ordered);
  return static_cast<size_t>(std::popcount(chosen)) / (sizeof(T) / 4);
}

#include "jit/kernels/coding_loops.h"
#include "jit/kernels/text_loops.h"

}  // namespace

constinit const TextKernels kText = text_kernels();
constinit const CodingKernels kCoding = coding_kernels();

}  // namespace weft::jit::kernels::avx2

#pragma clang attribute pop
