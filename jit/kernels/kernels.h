// The inner loops of the library routines, on plain memory. They know nothing of the VM.
//
// Those that gain from wider vectors are written once, in the *_loops.h files, and compiled for each level of the
// instruction set by sse4.cpp, avx2.cpp and avx512.cpp. A kernel reads and writes only the ranges that it is given,
// whatever another thread writes there meanwhile. Those of ciphers and digests neither branch on their data nor index
// by it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::jit::kernels {

// A search returns `count` if it finds nothing.
struct TextKernels {
  size_t (*mismatch)(const uint8_t* a, const uint8_t* b, size_t count);
  size_t (*mismatch_widened)(const uint8_t* a, const uint16_t* b, size_t count);
  size_t (*find_negative)(const uint8_t* bytes, size_t count);
  size_t (*find_byte)(const uint8_t* text, size_t count, uint8_t wanted);
  size_t (*find_char)(const uint16_t* text, size_t count, uint16_t wanted);
  // The first place that holds `first`, with `last` at `distance` after it.
  size_t (*find_bytes)(const uint8_t* text, size_t count, uint8_t first, uint8_t last, size_t distance);
  size_t (*find_chars)(const uint16_t* text, size_t count, uint16_t first, uint16_t last, size_t distance);
  void (*widen)(const uint8_t* from, uint16_t* to, size_t count);
  // Stops at the first char above `largest`, and returns how many it has copied.
  size_t (*narrow)(const uint16_t* from, uint8_t* to, size_t count, uint16_t largest);

  // hash * 31 + element, for each element in turn.
  template <typename T>
  using Hash = uint32_t (*)(uint32_t hash, const T* elements, size_t count);
  Hash<uint8_t> hash_unsigned_bytes;
  Hash<int8_t> hash_bytes;
  Hash<uint16_t> hash_chars;
  Hash<int16_t> hash_shorts;
  Hash<int32_t> hash_ints;
};

// The steps of a quicksort. Floating-point elements are neither NaN nor -0.0.
template <typename T>
struct SortKernels {
  size_t few;
  void (*sort_few)(T* elements, size_t count);
  // Moves the elements that are below the pivot to the front and returns how many there are. Takes at least `few`.
  size_t (*partition)(T* elements, size_t count, T pivot);
};

// Alphabets differ only in their last two digits.
struct Base64Alphabet {
  uint8_t digits[64];
  int8_t values[256];  // -1 for what is no digit.
};

// As the library expands it: big-endian words, and for decryption the last round's four come first.
struct AesKey {
  const uint32_t* words;
  size_t rounds;
};

inline constexpr size_t kAesBlockBytes = 16;

struct CodingKernels {
  // The register, without the inversions before and after.
  using Checksum = uint32_t (*)(uint32_t value, const uint8_t* bytes, size_t size);
  Checksum crc32, crc32c, adler32;

  // These two do whole vectors from the start, and return how many bytes of the input that was.
  size_t (*encode_base64)(const uint8_t* from, size_t size, uint8_t* to, const Base64Alphabet& alphabet);
  size_t (*decode_base64)(const uint8_t* from, size_t size, uint8_t* to, const Base64Alphabet& alphabet);

  // Sizes are whole blocks. The output may lie at or below the input, except for decrypt_cbc. `chain` is the block that
  // the mode carries on to the next call: the last cipher text, or the counter.
  using AesMode = void (*)(AesKey key, uint8_t* chain, const uint8_t* in, uint8_t* out, size_t size);
  AesMode encrypt_ecb, decrypt_ecb, encrypt_cbc, decrypt_cbc, crypt_ctr;
  // The state and the key are two words each, the more significant first.
  void (*ghash)(uint64_t* state, const uint64_t* key, const uint8_t* in, size_t size);

  // Writes the blocks from the state's counter on, at most 1,024 bytes, and returns their size.
  size_t (*chacha20)(const uint32_t* state, uint8_t* out);
  // Five signed limbs of 26 bits each.
  void (*poly1305)(int64_t* sum, const int64_t* key, const uint8_t* in, size_t size);

  // Word i of the output is the upper word of words i and i + 1 shifted left by 1 to 31 bits. The output may be the
  // input, or begin a word after it; `count` + 1 words are read.
  void (*shift_words)(const uint32_t* in, uint32_t* out, size_t count, uint32_t bits);

  SortKernels<int32_t> sort_ints;
  SortKernels<int64_t> sort_longs;
  SortKernels<float> sort_floats;
  SortKernels<double> sort_doubles;
};

namespace sse4 {
extern const TextKernels kText;
}
// With BMI2, AES-NI and PCLMULQDQ.
namespace avx2 {
extern const TextKernels kText;
extern const CodingKernels kCoding;
}  // namespace avx2
// With BW, VL, VBMI, VAES and VPCLMULQDQ, which leaves out the processors that slow down for wide vectors.
namespace avx512 {
extern const TextKernels kText;
extern const CodingKernels kCoding;
}  // namespace avx512

// The rest need the level of avx2. A digest takes whole blocks.
void md5(uint32_t* state, const uint8_t* in, size_t size);
void sha256(uint32_t* state, const uint8_t* in, size_t size);
void sha512(uint64_t* state, const uint8_t* in, size_t size);
void keccak(uint64_t* state);
// These two also need the SHA extensions.
void sha1_in_hardware(uint32_t* state, const uint8_t* in, size_t size);
void sha256_in_hardware(uint32_t* state, const uint8_t* in, size_t size);

// a * b / 2^260 modulo the prime of the curve P-256, in five limbs of 52 bits. `product` may be either factor.
void multiply_p256(const uint64_t* a, const uint64_t* b, uint64_t* product);

}  // namespace weft::jit::kernels
