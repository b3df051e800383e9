// Adler-32, Base64, ChaCha20 and Poly1305. Needs lanes.h and kVectorBytes.

using Bytes = Lanes<int8_t, kVectorBytes>;
using Words = Lanes<uint32_t, kVectorBytes / 4>;
using Longs = Lanes<uint64_t, kVectorBytes / 8>;

// ---- Adler-32 (RFC 1950).

// The sum of each four bytes, which are unsigned, times their weights.
template <typename V>
[[gnu::always_inline]] inline Words weighted_sums(V bytes, V weights) {
  if constexpr (sizeof(V) == 64) {
    return _mm512_madd_epi16(_mm512_maddubs_epi16(bytes, weights), _mm512_set1_epi16(1));
  } else {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, weights), _mm256_set1_epi16(1));
  }
}

inline uint32_t adler32(uint32_t value, const uint8_t* bytes, size_t size) {
  constexpr uint32_t kPrime = 65521;
  constexpr size_t kMostVectors = 256;  // So that no sum overflows.
  Bytes countdown;
  repeat<kVectorBytes>([&](auto i) { countdown[i()] = kVectorBytes - i; });
  uint64_t sum = value & 0xffff, sum_of_sums = value >> 16;
  while (size_t vectors = std::min(size / kVectorBytes, kMostVectors)) {
    Words sums = {}, earlier_sums = {}, weighted = {};
    for (size_t i = 0; i < vectors; ++i, bytes += kVectorBytes) {
      earlier_sums += sums;
      sums += weighted_sums(load<Bytes>(bytes), Bytes{} + 1);
      weighted += weighted_sums(load<Bytes>(bytes), countdown);
    }
    sum_of_sums += (sum * vectors + __builtin_reduce_add(earlier_sums)) * kVectorBytes + __builtin_reduce_add(weighted);
    sum_of_sums %= kPrime;
    sum = (sum + __builtin_reduce_add(sums)) % kPrime;
    size -= vectors * kVectorBytes;
  }
  for (size_t i = 0; i < size; ++i) sum_of_sums += sum += bytes[i];
  return static_cast<uint32_t>(sum_of_sums % kPrime << 16 | sum % kPrime);
}

// ---- Base64 (RFC 4648). A word holds one group: three bytes, or four digits.

inline size_t encode_base64(const uint8_t* from, size_t size, uint8_t* to, bool is_for_urls) {
  int8_t digit_62 = is_for_urls ? '-' : '+', digit_63 = is_for_urls ? '_' : '/';
  size_t done = 0;
  for (; size - done >= kVectorBytes; done += kVectorBytes / 4 * 3, to += kVectorBytes) {
    Words groups = permuted(load<Bytes>(from + done), [](size_t i) { return i / 4 * 3 + 2 - i % 4 % 3; });
    Bytes values = (groups >> 18 & 0x3f) | (groups >> 4 & 0x3f00) | (groups << 10 & 0x3f'0000) | (groups << 24 & 0x3f00'0000);
    Bytes digits = values + (values < 26 ? Bytes{} + 'A' : values < 52 ? Bytes{} + ('a' - 26) : Bytes{} + ('0' - 52));
    store(to, values < 62 ? digits : values == 62 ? Bytes{} + digit_62 : Bytes{} + digit_63);
  }
  return done;
}

// Stops at the first vector that holds anything but digits.
inline size_t decode_base64(const uint8_t* from, size_t size, uint8_t* to, bool is_for_urls) {
  using Digits = Lanes<uint8_t, kVectorBytes>;
  uint8_t digit_62 = is_for_urls ? '-' : '+', digit_63 = is_for_urls ? '_' : '/';
  size_t done = 0;
  for (; size - done >= kVectorBytes; done += kVectorBytes, to += kVectorBytes / 4 * 3) {
    auto digits = load<Digits>(from + done);
    Digits values = digits == digit_62 ? Digits{} + 62 : digits == digit_63 ? Digits{} + 63 : Digits{} + 0xff;
    values = digits - 'A' < 26 ? digits - 'A' : values;
    values = digits - 'a' < 26 ? digits - ('a' - 26) : values;
    values = digits - '0' < 10 ? digits + (52 - '0') : values;
    if (first_true(as_lanes<int8_t>(values) < 0) < kVectorBytes) break;
    auto quads = as_lanes<uint16_t>(values);
    Words pairs = (quads & 0x3f) << 6 | quads >> 8;
    Words groups = pairs << 12 | pairs >> 16;
    Bytes bytes = permuted(as_lanes<int8_t>(groups), [](size_t i) { return (i / 3 * 4 + 2 - i % 3) % kVectorBytes; });
    __builtin_memcpy(to, &bytes, kVectorBytes / 4 * 3);
  }
  return done;
}

// ---- ChaCha20 and Poly1305 (RFC 8439).

// A vector holds the same row of several blocks, and four sets of rows are in flight.
inline size_t chacha20(const uint32_t* state, uint8_t* out) {
  constexpr size_t kSets = 4, kBlocks = kVectorBytes / sizeof(Block), kBlockBytes = 64;
  static constexpr uint32_t kSteps[] = {0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0};
  auto initial = [&](size_t set, size_t row) {
    auto words = spread<Words>(row == 0 ? load<Block>("expand 32-byte k") : load<Block>(state + 4 * row));
    return row < 3 ? words : words + load<Words>(kSteps) + spread<Words>(Block{set * kBlocks, 0});
  };
  Words rows[kSets][4];
  repeat<kSets * 4>([&](auto i) { rows[i / 4][i % 4] = initial(i / 4, i % 4); });
  auto mix = [&]<size_t kSum, size_t kTerm, size_t kMixed, uint32_t kBits>() __attribute__((always_inline)) {
    repeat<kSets>([&](auto set) {
      Words mixed = rows[set][kMixed] ^ (rows[set][kSum] += rows[set][kTerm]);
      rows[set][kMixed] = mixed << kBits | mixed >> (32 - kBits);
    });
  };
  for (int turn = 0; turn < 10; ++turn) {
    repeat<2>([&](auto half) {
      mix.template operator()<0, 1, 3, 16>();
      mix.template operator()<2, 3, 1, 12>();
      mix.template operator()<0, 1, 3, 8>();
      mix.template operator()<2, 3, 1, 7>();
      // Diagonals become columns, and then go back. Row 1, which was computed last, stays where it is.
      repeat<kSets * 4>([&](auto i) {
        constexpr size_t kShift = half == 0 ? i % 4 + 3 : 5 - i % 4;
        rows[i / 4][i % 4] = permuted(rows[i / 4][i % 4], [](size_t lane) { return lane / 4 * 4 + (lane + kShift) % 4; });
      });
    });
  }
  repeat<kSets * 4>([&](auto i) {
    Words row = rows[i / 4][i % 4] + initial(i / 4, i % 4);
    uint8_t* place = out + i / 4 * kBlocks * kBlockBytes + i % 4 * sizeof(Block);
    repeat<kBlocks>([&](auto block) { store(place + block * kBlockBytes, block_at<block>(row)); });
  });
  return kSets * kBlocks * kBlockBytes;
}

// A number modulo 2^130 - 5, or one in each lane. Its limbs have 26 bits, or a little more.
template <typename V>
struct Residue {
  static constexpr uint64_t kMask = (1 << 26) - 1;

  V limbs[5] = {};

  [[gnu::always_inline]] void add_block(V low, V high) {
    limbs[0] += low & kMask;
    limbs[1] += low >> 26 & kMask;
    limbs[2] += (low >> 52 | high << 12) & kMask;
    limbs[3] += high >> 14 & kMask;
    limbs[4] += high >> 40 | 1 << 24;
  }

  [[gnu::always_inline]] void multiply(const Residue& factor) {
    V sums[5] = {};
    repeat<25>([&](auto term) {
      constexpr size_t kLeft = term / 5, kRight = term % 5;
      V right = kLeft + kRight < 5 ? factor.limbs[kRight] : factor.limbs[kRight] + (factor.limbs[kRight] << 2);
      sums[(kLeft + kRight) % 5] += product(limbs[kLeft], right);
    });
    repeat<5>([&](auto i) { limbs[i] = sums[i]; });
    carry();
  }

  // In two chains side by side.
  [[gnu::always_inline]] void carry() {
    repeat<7>([&](auto step) {
      constexpr size_t kFrom = std::array{3, 0, 4, 1, 2, 0, 3}[step];
      V excess = limbs[kFrom] >> 26;
      limbs[kFrom] &= kMask;
      limbs[(kFrom + 1) % 5] += kFrom < 4 ? excess : excess + (excess << 2);
    });
  }

  [[gnu::always_inline]] static V product(V a, V b) {
    if constexpr (sizeof(V) > 8) {
      // The intrinsic is a general multiplication of masked lanes, whose masks the optimiser moves out of loops.
      asm("vpmuludq %2, %1, %0" : "=v"(a) : "v"(a), "vm"(b));
      return a;
    } else {
      return a * b;
    }
  }
};

// Adding twice the modulus leaves no limb negative.
inline Residue<uint64_t> residue_of(const int64_t* limbs) {
  Residue<uint64_t> residue;
  for (size_t i = 0; i < 5; ++i) residue.limbs[i] = static_cast<uint64_t>(limbs[i] + (1 << 27) - (i == 0 ? 10 : 2));
  residue.carry();
  return residue;
}

inline void poly1305(int64_t* sum, const int64_t* key, const uint8_t* in, size_t size) {
  constexpr size_t kLanes = kLanesIn<Longs>, kGroupBytes = kLanes * sizeof(Block);
  Residue<uint64_t> total = residue_of(sum), factor = residue_of(key);
  if (size >= 2 * kGroupBytes) {
    // A lane takes one block of each group. The last group's powers line the lanes up.
    Residue<Longs> totals, stride, last;
    Residue<uint64_t> power = factor;
    for (size_t lane = kLanes; lane-- > 0;) {
      for (size_t i = 0; i < 5; ++i) last.limbs[i][lane] = power.limbs[i];
      if (lane > 0) power.multiply(factor);
    }
    repeat<5>([&](auto i) {
      stride.limbs[i] += power.limbs[i];
      totals.limbs[i][0] = total.limbs[i];
    });
    while (true) {
      auto first = load<Longs>(in), second = load<Longs>(in + kVectorBytes);
      totals.add_block(pick<kLanes>(first, second, [](size_t i) { return 2 * i; }),
                       pick<kLanes>(first, second, [](size_t i) { return 2 * i + 1; }));
      in += kGroupBytes, size -= kGroupBytes;
      if (size < kGroupBytes) break;
      totals.multiply(stride);
    }
    totals.multiply(last);
    repeat<5>([&](auto i) { total.limbs[i] = __builtin_reduce_add(totals.limbs[i]); });
    total.carry();
  }
  for (; size > 0; in += sizeof(Block), size -= sizeof(Block)) {
    total.add_block(load<uint64_t>(in), load<uint64_t>(in + 8));
    total.multiply(factor);
  }
  std::copy_n(total.limbs, 5, sum);
}
