// Adler-32, shifts, Base64, ChaCha20 and Poly1305. Needs lanes.h and kVectorBytes.

using Bytes = Lanes<int8_t, kVectorBytes>;
using Words = Lanes<uint32_t, kVectorBytes / 4>;
using Longs = Lanes<uint64_t, kVectorBytes / 8>;

// The sum of each four bytes, which are unsigned, times their weights and the weights of the two pairs.
template <typename V>
[[gnu::always_inline]] inline Words weighted_sums(V bytes, V weights, int pair_weights = 0x0001'0001) {
  if constexpr (sizeof(V) == 64) {
    return _mm512_madd_epi16(_mm512_maddubs_epi16(bytes, weights), _mm512_set1_epi32(pair_weights));
  } else {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, weights), _mm256_set1_epi32(pair_weights));
  }
}

// ---- Adler-32 (RFC 1950).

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

// ---- Shifting a long number.

inline void shift_words(const uint32_t* in, uint32_t* out, size_t count, uint32_t bits) {
  // Either way, each word is read before it is overwritten.
  bool goes_down = out > in;
  size_t done = 0;
  auto take = [&]<typename V>(V) __attribute__((always_inline)) {
    for (constexpr size_t kLanes = sizeof(V) / 4; count - done >= kLanes; done += kLanes) {
      size_t at = goes_down ? count - done - kLanes : done;
      store(out + at, load<V>(in + at) << bits | load<V>(in + at + 1) >> (32 - bits));
    }
  };
  take(Words{});
  take(uint32_t{});
}

// ---- Base64 (RFC 4648). A word holds one group: three bytes, or four digits.

// Each word of `groups` holds the first byte of its group in bits 16 to 23.
template <typename V>
[[gnu::always_inline]] inline V digits_of(V groups, const Base64Alphabet& alphabet) {
  if constexpr (sizeof(V) == 64) {
    __m512i fields = _mm512_multishift_epi64_epi8(_mm512_set1_epi64(0x2026'2c32'0006'0c12), groups);
    return _mm512_permutexvar_epi8(fields, load<V>(alphabet.digits));
  } else {
    Words bits = groups;
    V values = (bits >> 18 & 0x3f) | (bits >> 4 & 0x3f00) | (bits << 10 & 0x3f'0000) | (bits << 24 & 0x3f00'0000);
    V digits = values + (values < 26 ? V{} + 'A' : values < 52 ? V{} + ('a' - 26) : V{} + ('0' - 52));
    auto last = [&](size_t value) { return V{} + static_cast<int8_t>(alphabet.digits[value]); };
    return values < 62 ? digits : values == 62 ? last(62) : last(63);
  }
}

// Negative for what is no digit.
template <typename V>
[[gnu::always_inline]] inline V values_of(V text, const Base64Alphabet& alphabet) {
  if constexpr (sizeof(V) == 64) {
    return V(_mm512_permutex2var_epi8(load<V>(alphabet.values), text, load<V>(alphabet.values + 64))) | (text & -128);
  } else {
    auto digits = as_lanes<uint8_t>(text);
    decltype(digits) none = {};
    auto values = digits == alphabet.digits[62] ? none + 62 : digits == alphabet.digits[63] ? none + 63 : none + 0xff;
    values = digits - 'A' < 26 ? digits - 'A' : values;
    values = digits - 'a' < 26 ? digits - ('a' - 26) : values;
    return digits - '0' < 10 ? digits + (52 - '0') : values;
  }
}

// Nothing else names the alphabet, so it can stay in registers.
inline size_t encode_base64(const uint8_t* from, size_t size, uint8_t* to, const Base64Alphabet& __restrict alphabet) {
  size_t done = 0;
  for (; size - done >= kVectorBytes; done += kVectorBytes / 4 * 3, to += kVectorBytes)
    store(to,
          digits_of(permuted(load<Bytes>(from + done), [](size_t i) { return i / 4 * 3 + 2 - i % 4 % 3; }), alphabet));
  return done;
}

// Stops at the first vector that holds anything but digits.
inline size_t decode_base64(const uint8_t* from, size_t size, uint8_t* to, const Base64Alphabet& __restrict alphabet) {
  size_t done = 0;
  for (; size - done >= kVectorBytes; done += kVectorBytes, to += kVectorBytes / 4 * 3) {
    Bytes values = values_of(load<Bytes>(from + done), alphabet);
    if (first_true(values < 0) < kVectorBytes) break;
    Words groups = weighted_sums(values, Bytes(Words{} + 0x0140'0140), 0x0001'1000);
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
        rows[i / 4][i % 4] =
            permuted(rows[i / 4][i % 4], [](size_t lane) { return lane / 4 * 4 + (lane + kShift) % 4; });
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
