// The compression functions of MD5 (RFC 1321), SHA-1 and SHA-2 (FIPS 180-4) and SHA-3 (FIPS 202). Their constants are
// computed from their definitions, while compiling. Working variables stay in place and the roles rotate among them.
#include "jit/kernels/prelude.h"

#pragma clang attribute push([[gnu::target("avx2,bmi,bmi2,sha")]], apply_to = function)

namespace weft::jit::kernels {
namespace digests {
namespace {

#include "jit/kernels/lanes.h"

using Quad = Lanes<uint32_t, 4>;

// The first 32 bits of |sin n|, by the recurrence sin(n + 1) = 2 cos 1 sin n - sin(n - 1).
constexpr auto kSines = [] {
  constexpr long double kCosine = 0.54030230586813971740094L;
  long double before = 0, sine = 0.84147098480789650665250L;
  std::array<uint32_t, 64> sines = {};
  for (uint32_t& bits : sines) {
    bits = static_cast<uint32_t>((sine < 0 ? -sine : sine) * 0x1p32L);
    before = std::exchange(sine, 2 * kCosine * sine - before);
  }
  return sines;
}();

// The first bits after the point in the cube roots of the primes.
template <typename Word>
constexpr auto kCubeRoots = [] {
  using Huge = unsigned _BitInt(256);
  std::array<Word, 80> roots = {};
  unsigned number = 1;
  for (Word& bits : roots) {
    for (unsigned divisor = 0; divisor != number;) {
      ++number;
      for (divisor = 2; number % divisor != 0;) ++divisor;
    }
    Huge root = 0;
    for (Huge bit = Huge{1} << 67; bit != 0; bit >>= 1) {
      if (Huge guess = root | bit; guess * guess * guess <= Huge{number} << 192) root = guess;
    }
    bits = static_cast<Word>(root >> (64 - 8 * sizeof(Word)));
  }
  return roots;
}();

// The optimiser would reorder a sum so that its latest term comes first.
template <typename Word>
[[gnu::always_inline]] inline Word settled(Word value) {
  asm("" : "+r"(value));
  return value;
}

template <typename Word>
struct Sha2 {
  static constexpr bool kIsLong = sizeof(Word) == 8;
  using Pair = Lanes<Word, 2>;

  template <int kFirst, int kSecond, int kThird>
  [[gnu::always_inline]] static Word big_sigma(Word x) {
    return std::rotr(x, kFirst) ^ std::rotr(x, kSecond) ^ std::rotr(x, kThird);
  }
  template <int kFirst, int kSecond, int kShift>
  [[gnu::always_inline]] static Pair small_sigma(Pair x) {
    constexpr int kBits = 8 * sizeof(Word);
    return x >> kFirst ^ x << (kBits - kFirst) ^ x >> kSecond ^ x << (kBits - kSecond) ^ x >> kShift;
  }

  template <size_t kRound>
  [[gnu::always_inline]] static void round(Word (&v)[8], Word input) {
    auto role = [&](size_t index) -> Word& { return v[(index - kRound) % 8]; };
    Word a = role(0), b = role(1), c = role(2), e = role(4), f = role(5), g = role(6);
    Word sum = settled(settled(role(7) + input) + (g ^ (e & (f ^ g))));
    sum += kIsLong ? big_sigma<14, 18, 41>(e) : big_sigma<6, 11, 25>(e);
    role(3) += sum;
    role(7) = settled(sum + (b ^ ((a ^ b) & (b ^ c)))) + (kIsLong ? big_sigma<28, 34, 39>(a) : big_sigma<2, 13, 22>(a));
  }

  // Vectors extend the schedule, two words at a time, while the integer units do the rounds.
  template <size_t kIndex>
  [[gnu::always_inline]] static void extend(Pair (&w)[8]) {
    auto straddling = [&](size_t i) {
      return __builtin_shufflevector(w[(kIndex + i) % 8], w[(kIndex + i + 1) % 8], 1, 2);
    };
    Pair early = straddling(0), late = w[(kIndex + 7) % 8];
    if constexpr (kIsLong) {
      w[kIndex] += small_sigma<1, 8, 7>(early) + straddling(4) + small_sigma<19, 61, 6>(late);
    } else {
      w[kIndex] += small_sigma<7, 18, 3>(early) + straddling(4) + small_sigma<17, 19, 10>(late);
    }
  }

  static void compress(Word* state, const uint8_t* in, size_t size) {
    constexpr size_t kRounds = kIsLong ? 80 : 64;
    for (const uint8_t* end = in + size; in < end; in += 16 * sizeof(Word)) {
      Word v[8], inputs[16];
      Pair w[8];
      repeat<8>([&](auto i) {
        v[i] = state[i];
        w[i] = reverse_bytes<sizeof(Word)>(load<Pair>(in + i * sizeof(Pair)));
      });
      auto sixteen_rounds = [&](size_t first, bool extends) __attribute__((always_inline)) {
        repeat<8>([&](auto i) {
          store(inputs + 2 * i, w[i] + load<Pair>(&kCubeRoots<Word>[first + 2 * i]));
          asm("" : "+m"(inputs));  // Adding from memory is cheaper than taking the vector apart.
          if (extends) extend<i>(w);
          round<2 * i>(v, inputs[2 * i]);
          round<2 * i + 1>(v, inputs[2 * i + 1]);
        });
      };
#pragma clang loop unroll(disable)
      for (size_t first = 0; first < kRounds - 16; first += 16) sixteen_rounds(first, true);
      sixteen_rounds(kRounds - 16, false);
      repeat<8>([&](auto i) { state[i] += settled(v[i]); });
    }
  }
};

// From the standard's shift register.
constexpr auto kKeccakRounds = [] {
  std::array<uint64_t, 24> constants = {};
  unsigned shift_register = 1;
  for (uint64_t& constant : constants) {
    for (int j = 0; j < 7; ++j) {
      constant |= uint64_t{shift_register & 1} << ((1 << j) - 1);
      shift_register = shift_register << 1 ^ (shift_register & 0x80 ? 0x171 : 0);
    }
  }
  return constants;
}();

constexpr auto kKeccakRotations = [] {
  std::array<int, 25> rotations = {};
  for (int t = 0, x = 1, y = 0; t < 24; ++t) {
    rotations[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
    x = std::exchange(y, (2 * x + 3 * y) % 5);
  }
  return rotations;
}();

[[gnu::always_inline]] inline void keccak_round(const uint64_t* from, uint64_t* to, uint64_t constant) {
  uint64_t parity[5], effect[5];
  repeat<5>([&](auto x) { parity[x] = from[x] ^ from[x + 5] ^ from[x + 10] ^ from[x + 15] ^ from[x + 20]; });
  repeat<5>([&](auto x) { effect[x] = parity[(x + 4) % 5] ^ std::rotl(parity[(x + 1) % 5], 1); });
  repeat<5>([&](auto y) {
    uint64_t row[5];
    repeat<5>([&](auto x) {
      size_t column = (x + 3 * y) % 5, source = column + 5 * x;
      row[x] = std::rotl(from[source] ^ effect[column], kKeccakRotations[source]);
    });
    repeat<5>([&](auto x) { to[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]); });
  });
  to[0] ^= constant;
}

}  // namespace
}  // namespace digests

void md5(uint32_t* state, const uint8_t* in, size_t size) {
  using namespace digests;
  constexpr int kRotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  uint32_t total[4] = {state[0], state[1], state[2], state[3]};
  for (const uint8_t* end = in + size; in < end; in += 64) {
    uint32_t v[4] = {total[0], total[1], total[2], total[3]};
    repeat<64>([&](auto i) {
      constexpr size_t kPass = i / 16, kWord = std::array{i(), 5 * i + 1, 3 * i + 5, 7 * i}[kPass] % 16;
      uint32_t b = v[(1 - i) % 4], c = v[(2 - i) % 4], d = v[(3 - i) % 4], &a = v[(4 - i) % 4];
      // Only `b` is fresh from the last step, so all that can be done without it comes first.
      a = settled(a + load<uint32_t>(in + 4 * kWord) + kSines[i] + (kPass == 1 ? c & ~d : 0));
      a += kPass == 0 ? d ^ (b & settled(c ^ d)) : kPass == 1 ? b & d : kPass == 2 ? b ^ settled(c ^ d) : c ^ (b | ~d);
      a = settled(b + std::rotl(a, kRotations[kPass][i % 4]));
    });
    repeat<4>([&](auto i) { total[i] = settled(total[i] + v[i]); });
  }
  std::copy_n(total, 4, state);
}

void sha256(uint32_t* state, const uint8_t* in, size_t size) { digests::Sha2<uint32_t>::compress(state, in, size); }
void sha512(uint64_t* state, const uint8_t* in, size_t size) { digests::Sha2<uint64_t>::compress(state, in, size); }

void keccak(uint64_t* state) {
  using namespace digests;
  uint64_t even[25], odd[25];
  std::copy_n(state, 25, even);
  for (size_t round = 0; round < kKeccakRounds.size(); round += 2) {
    keccak_round(even, odd, kKeccakRounds[round]);
    keccak_round(odd, even, kKeccakRounds[round + 1]);
  }
  std::copy_n(even, 25, state);
}

void sha1_in_hardware(uint32_t* state, const uint8_t* in, size_t size) {
  using namespace digests;
  Quad abcd = {state[3], state[2], state[1], state[0]}, e = {0, 0, 0, state[4]};
  for (const uint8_t* end = in + size; in < end; in += 64) {
    Quad w[4], now = abcd, before = {};
    repeat<20>([&](auto i) {
      Quad& words = w[i % 4];
      if constexpr (i < 4) {
        words = reverse_bytes<16>(load<Quad>(in + 16 * i));
      } else {
        words = _mm_sha1msg2_epu32(w[(i + 2) % 4] ^ Quad(_mm_sha1msg1_epu32(words, w[(i + 1) % 4])), w[(i + 3) % 4]);
      }
      Quad input = i == 0 ? e + words : Quad(_mm_sha1nexte_epu32(before, words));
      before = now;
      constexpr int kPass = i / 5;
      now = _mm_sha1rnds4_epu32(now, input, kPass);
    });
    e = _mm_sha1nexte_epu32(before, e);
    abcd += now;
  }
  store(state, permuted(abcd, [](size_t i) { return 3 - i; }));
  state[4] = e[3];
}

void sha256_in_hardware(uint32_t* state, const uint8_t* in, size_t size) {
  using namespace digests;
  Quad abef = {state[5], state[4], state[1], state[0]}, cdgh = {state[7], state[6], state[3], state[2]};
  for (const uint8_t* end = in + size; in < end; in += 64) {
    Quad w[4], first = abef, second = cdgh;
    repeat<16>([&](auto i) {
      Quad& words = w[i % 4];
      if constexpr (i < 4) {
        words = reverse_bytes<4>(load<Quad>(in + 16 * i));
      } else {
        Quad straddling = __builtin_shufflevector(w[(i + 2) % 4], w[(i + 3) % 4], 1, 2, 3, 4);
        words = _mm_sha256msg2_epu32(straddling + Quad(_mm_sha256msg1_epu32(words, w[(i + 1) % 4])), w[(i + 3) % 4]);
      }
      Quad input = words + load<Quad>(&kCubeRoots<uint32_t>[4 * i]);
      second = _mm_sha256rnds2_epu32(second, first, input);
      first = _mm_sha256rnds2_epu32(first, second, __builtin_shufflevector(input, input, 2, 3, 2, 3));
    });
    abef += first;
    cdgh += second;
  }
  store(state, __builtin_shufflevector(abef, cdgh, 3, 2, 7, 6));
  store(state + 4, __builtin_shufflevector(abef, cdgh, 1, 0, 5, 4));
}

}  // namespace weft::jit::kernels

#pragma clang attribute pop
