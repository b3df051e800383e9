// AES, GHASH and CRCs, which all work on blocks of 16 bytes. Needs lanes.h, and Blocks: as many as the level's
// AES and carry-less instructions take at once.

template <bool kDecrypts, bool kIsLast, typename V>
[[gnu::always_inline]] inline V aes_round(V state, V key) {
  if constexpr (sizeof(V) == 64) {
    if (kDecrypts) return kIsLast ? _mm512_aesdeclast_epi128(state, key) : _mm512_aesdec_epi128(state, key);
    return kIsLast ? _mm512_aesenclast_epi128(state, key) : _mm512_aesenc_epi128(state, key);
  } else {
    if (kDecrypts) return kIsLast ? _mm_aesdeclast_si128(state, key) : _mm_aesdec_si128(state, key);
    return kIsLast ? _mm_aesenclast_si128(state, key) : _mm_aesenc_si128(state, key);
  }
}

// The carry-less product of one half of each block in `a` and one half of each in `b`.
template <int kHalfOfA, int kHalfOfB, typename V>
[[gnu::always_inline]] inline V multiply_halves(V a, V b) {
  if constexpr (sizeof(V) == 64) {
    return _mm512_clmulepi64_epi128(a, b, kHalfOfA | kHalfOfB << 4);
  } else {
    return _mm_clmulepi64_si128(a, b, kHalfOfA | kHalfOfB << 4);
  }
}

// Divides the whole blocks in `size` into a part for batches of eight vectors, which hide the instructions' latency,
// and parts for single ones. Calls run<V, kCount>(start, end) for each part, and returns the end of the last.
template <typename Run>
[[gnu::always_inline]] inline size_t in_batches(size_t size, Run run) {
  size_t done = 0;
  auto take = [&]<typename V, size_t kCount>() {
    size_t start = std::exchange(done, size - (size - done) % (kCount * sizeof(V)));
    if (done > start) run.template operator()<V, kCount>(start, done);
  };
  take.template operator()<Blocks, 8>();
  if constexpr (sizeof(Blocks) > sizeof(Block)) take.template operator()<Blocks, 1>();
  take.template operator()<Block, 1>();
  return done;
}

// ---- AES (FIPS 197) and its modes (SP 800-38A).

template <bool kDecrypts>
class Aes {
 public:
  [[gnu::always_inline]] explicit Aes(AesKey key)
      : rounds_(key.rounds), last_(key_at(key, kDecrypts ? 0 : key.rounds)) {
    for (size_t round = 0; round < rounds_; ++round) keys_[round] = key_at(key, round + kDecrypts);
  }

  template <typename V, size_t kCount>
  [[gnu::always_inline]] void apply(V (&states)[kCount]) const {
    repeat<kCount>([&](auto i) { states[i] ^= spread<V>(keys_[0]); });
    auto run_round = [&](size_t round) __attribute__((always_inline)) {
      repeat<kCount>([&](auto i) { states[i] = aes_round<kDecrypts, false>(states[i], spread<V>(keys_[round])); });
    };
    repeat<9>([&](auto round) { run_round(round + 1); });
#pragma clang loop unroll(disable)
    for (size_t round = 10; round < rounds_; round += 2) run_round(round), run_round(round + 1);
    repeat<kCount>([&](auto i) { states[i] = aes_round<kDecrypts, true>(states[i], spread<V>(last_)); });
  }

 private:
  [[gnu::always_inline]] static Block key_at(AesKey key, size_t index) {
    return reverse_bytes<4>(load<Block>(key.words + 4 * index));
  }

  size_t rounds_;
  Block keys_[14], last_;
};

// Block n of the output is finish(cipher(start(n)), n), where n is an offset in bytes.
template <bool kDecrypts, typename Start, typename Finish>
[[gnu::always_inline]] inline void aes_in_parallel(const Aes<kDecrypts>& aes, uint8_t* out, size_t size, Start start,
                                                   Finish finish) {
  in_batches(size, [&]<typename V, size_t kCount>(size_t at, size_t end) {
    for (; at < end; at += kCount * sizeof(V)) {
      V states[kCount];
      repeat<kCount>([&](auto i) { states[i] = start(V{}, at + i * sizeof(V)); });
      aes.apply(states);
      repeat<kCount>([&](auto i) { store(out + at + i * sizeof(V), finish(states[i], at + i * sizeof(V))); });
    }
  });
}

template <bool kDecrypts>
void aes_ecb(AesKey key, uint8_t* /*chain*/, const uint8_t* in, uint8_t* out, size_t size) {
  aes_in_parallel(
      Aes<kDecrypts>(key), out, size, [=]<typename V>(V, size_t at) { return load<V>(in + at); },
      [](auto state, size_t) { return state; });
}

inline void encrypt_cbc(AesKey key, uint8_t* chain, const uint8_t* in, uint8_t* out, size_t size) {
  Aes<false> aes(key);
  Block state[] = {load<Block>(chain)};
  for (size_t at = 0; at < size; at += sizeof(Block)) {
    state[0] ^= load<Block>(in + at);
    aes.apply(state);
    store(out + at, state[0]);
  }
  store(chain, state[0]);
}

inline void decrypt_cbc(AesKey key, uint8_t* chain, const uint8_t* in, uint8_t* out, size_t size) {
  if (size == 0) return;
  Aes<true> aes(key);
  Block first[] = {load<Block>(in)};
  aes.apply(first);
  store(out, first[0] ^ load<Block>(chain));
  aes_in_parallel(
      aes, out + sizeof(Block), size - sizeof(Block),
      [=]<typename V>(V, size_t at) { return load<V>(in + sizeof(Block) + at); },
      [=]<typename V>(V state, size_t at) { return state ^ load<V>(in + at); });
  store(chain, load<Block>(in + size - sizeof(Block)));
}

// The counter is one big-endian number. Each turn takes the blocks before its low half next wraps.
inline void crypt_ctr(AesKey key, uint8_t* chain, const uint8_t* in, uint8_t* out, size_t size) {
  static constexpr uint64_t kSteps[] = {0, 0, 1, 0, 2, 0, 3, 0};
  Aes<false> aes(key);
  Block counter = reverse_bytes<16>(load<Block>(chain));
  while (size > 0) {
    size_t blocks = std::min<uint64_t>(size / sizeof(Block) - 1, ~counter[0]) + 1, part = blocks * sizeof(Block);
    auto count = [=]<typename V>(V, size_t at) {
      return reverse_bytes<16>(spread<V>(counter) + load<V>(kSteps) + spread<V>(Block{at / sizeof(Block), 0}));
    };
    aes_in_parallel(aes, out, part, count, [=]<typename V>(V state, size_t at) { return state ^ load<V>(in + at); });
    counter[0] += blocks;
    counter[1] += counter[0] == 0;
    in += part, out += part, size -= part;
  }
  store(chain, reverse_bytes<16>(counter));
}

// ---- GHASH, computed as POLYVAL of the reversed blocks (RFC 8452, appendix A). There a product has an extra factor
// of x^-128, so it is reduced as Montgomery would: by adding the multiples of the modulus that clear its low half.

inline constexpr uint64_t kPolyvalTerms = 0xc2ULL << 56;  // x^127 + x^126 + x^121, over x^64.

template <typename V>
struct ProductSum {
  V low = {}, middle = {}, high = {};

  [[gnu::always_inline]] void add(V a, V b) {
    low ^= multiply_halves<0, 0>(a, b);
    middle ^= multiply_halves<0, 1>(a, b) ^ multiply_halves<1, 0>(a, b);
    high ^= multiply_halves<1, 1>(a, b);
  }
  [[gnu::always_inline]] V reduced() const {
    auto carry_from = [](V part) {
      return permuted(part, [](size_t i) { return i ^ 1; }) ^ multiply_halves<0, 0>(part, V{} + kPolyvalTerms);
    };
    return high ^ carry_from(middle ^ carry_from(low));
  }
};

template <typename V>
[[gnu::always_inline]] inline V field_product(V a, V b) {
  ProductSum<V> sum;
  sum.add(a, b);
  return sum.reduced();
}

inline void ghash(uint64_t* state, const uint64_t* key, const uint8_t* in, size_t size) {
  uint64_t carry = -(key[0] >> 63);
  Block factor = {key[1] << 1 ^ (carry & 1), (key[0] << 1 | key[1] >> 63) ^ (carry & kPolyvalTerms)};
  Block hash = {state[1], state[0]};
  in_batches(size, [&]<typename V, size_t kCount>(size_t at, size_t end) {
    // Each block of a batch has its own power of the factor, from the highest down to the first.
    constexpr size_t kBlocks = sizeof(V) / sizeof(Block);
    Block lowest[kBlocks];
    lowest[kBlocks - 1] = factor;
    for (size_t i = kBlocks - 1; i > 0; --i) lowest[i - 1] = field_product(lowest[i], factor);
    V powers[kCount];
    powers[kCount - 1] = load<V>(lowest);
    repeat<kCount - 1>([&](auto i) {
      constexpr size_t kKnown = std::bit_floor(i + 1), kPlace = kCount - 2 - i;
      powers[kPlace] = field_product(powers[kPlace + kKnown], spread<V>(block_at<0>(powers[kCount - kKnown])));
    });
    for (; at < end; at += kCount * sizeof(V)) {
      auto data = [&](size_t i) { return reverse_bytes<16>(load<V>(in + at + i * sizeof(V))); };
      ProductSum<V> sum;
      repeat<kCount - 1>([&](auto i) { sum.add(data(i + 1), powers[i + 1]); });
      sum.add(data(0) ^ padded<V>(hash), powers[0]);
      V parts = sum.reduced();
      hash = Block{};
      repeat<kBlocks>([&](auto i) { hash ^= block_at<i>(parts); });
    }
  });
  state[0] = hash[1];
  state[1] = hash[0];
}

// ---- CRCs. The lowest bit of a word is its highest coefficient. kModulus lacks x^32.

inline constexpr uint32_t kIeee = 0xedb8'8320, kCastagnoli = 0x82f6'3b78;

template <uint32_t kModulus>
class Crc {
 public:
  static uint32_t update(uint32_t crc, const uint8_t* bytes, size_t size) {
    size_t done = in_batches(size, [&]<typename V, size_t kCount>(size_t at, size_t end) {
      V sums[kCount];
      repeat<kCount>([&](auto i) { sums[i] = load<V>(bytes + at + i * sizeof(V)); });
      sums[0] ^= padded<V>(Block{crc, 0});
      while ((at += sizeof sums) < end)
        repeat<kCount>([&](auto i) { sums[i] = moved<sizeof sums>(sums[i]) ^ load<V>(bytes + at + i * sizeof(V)); });
      V sum = sums[kCount - 1];
      repeat<kCount - 1>([&](auto i) { sum ^= moved<(kCount - 1 - i) * sizeof(V)>(sums[i]); });
      constexpr size_t kLast = sizeof(V) / sizeof(Block) - 1;
      Block block = block_at<kLast>(sum);
      repeat<kLast>([&](auto i) { block ^= moved<(kLast - i) * sizeof(Block)>(block_at<i>(sum)); });
      crc = of_word(block[1] ^ of_word(block[0]));
    });
    for (; size - done >= 8; done += 8) crc = of_word(load<uint64_t>(bytes + done) ^ crc);
    for (; done < size; ++done) crc = crc >> 8 ^ kOfByte[(crc ^ bytes[done]) & 0xff];
    return crc;
  }

 private:
  static constexpr uint32_t times_x(uint32_t value, size_t times = 1) {
    for (; times > 0; --times) value = value >> 1 ^ (value & 1 ? kModulus : 0);
    return value;
  }
  static constexpr uint32_t kOne = 1U << 31;
  static constexpr auto kOfByte = [] {
    std::array<uint32_t, 256> table = {};
    for (uint32_t byte = 0; byte < table.size(); ++byte) table[byte] = times_x(byte, 8);
    return table;
  }();
  // x^96 divided by the modulus, without its last term.
  static constexpr uint64_t kReciprocal = [] {
    uint64_t quotient = 0;
    for (size_t bit = 0; bit < 64; ++bit) quotient |= uint64_t{times_x(1, bit) & 1} << bit;
    return quotient;
  }();

  // What the blocks add to those that come kBytes later.
  template <size_t kBytes, typename V>
  [[gnu::always_inline]] static V moved(V blocks) {
    constexpr uint64_t kForFirst = times_x(kOne, 8 * kBytes + 32), kForSecond = times_x(kOne, 8 * kBytes - 32);
    V factors = spread<V>(Block{kForFirst << 1, kForSecond << 1});
    return multiply_halves<0, 0>(blocks, factors) ^ multiply_halves<1, 1>(blocks, factors);
  }

  // Barrett's reduction.
  [[gnu::always_inline]] static uint32_t of_word(uint64_t word) {
    if (kModulus == kCastagnoli) return static_cast<uint32_t>(_mm_crc32_u64(0, word));
    Block constants = {kReciprocal, uint64_t{kModulus} << 1 | 1};
    return static_cast<uint32_t>(multiply_halves<0, 1>(multiply_halves<0, 0>(Block{word, 0}, constants), constants)[1]);
  }
};
