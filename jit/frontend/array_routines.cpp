// The library's loops over strings and primitive arrays, sixteen bytes at a time. Whatever would throw is declined.
#include <nmmintrin.h>

#include <algorithm>
#include <cstring>

#include "jit/frontend/leaf_routines.h"
#include "objects/class.h"

namespace weft::jit {
namespace {

constexpr size_t kStride = sizeof(__m128i);

__m128i load_stride(const void* address) { return _mm_loadu_si128(static_cast<const __m128i*>(address)); }

size_t byte_count(Ref array) { return static_cast<size_t>(array_length(array)) << array->klass()->element_shift; }

// In units of T, which need not be the array's own.
template <typename T>
bool holds_units(Ref array, int32_t start, int32_t count) {
  return array && (start | count) >= 0 && (int64_t{start} + count) * sizeof(T) <= byte_count(array);
}

// `size` if there is none.
size_t first_difference(const uint8_t* a, const uint8_t* b, size_t size) {
  size_t i = 0;
  for (; i + kStride <= size; i += kStride) {
    auto same = static_cast<uint16_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(load_stride(a + i), load_stride(b + i))));
    if (same != UINT16_MAX) return i + static_cast<size_t>(std::countr_one(same));
  }
  for (; i + sizeof(uint32_t) <= size; i += sizeof(uint32_t)) {
    uint32_t x, y;
    std::memcpy(&x, a + i, sizeof x);
    std::memcpy(&y, b + i, sizeof y);
    if (x != y) return i + static_cast<size_t>(std::countr_zero(x ^ y)) / 8;
  }
  while (i < size && a[i] == b[i]) ++i;
  return i;
}

template <typename T>
int32_t arrays_equal(Ref a, Ref b) {
  if (a == b || !a || !b) return a == b;
  auto length = static_cast<size_t>(array_length(a));
  return array_length(a) == array_length(b) &&
         std::memcmp(elements_of<T>(a), elements_of<T>(b), length * sizeof(T)) == 0;
}

// A string's bytes are never null.
template <typename Char>
int32_t compare_strings(Ref a, Ref b) {
  int32_t a_size = array_length(a), b_size = array_length(b);
  auto common = static_cast<size_t>(std::min(a_size, b_size));
  size_t at = first_difference(elements_of<uint8_t>(a), elements_of<uint8_t>(b), common);
  if (at == common) return (a_size - b_size) / static_cast<int32_t>(sizeof(Char));
  return elements_of<Char>(a)[at / sizeof(Char)] - elements_of<Char>(b)[at / sizeof(Char)];
}

int32_t find_mismatch(Ref a, size_t a_offset, Ref b, size_t b_offset, int32_t length, int32_t shift) {
  // Memory outside the heap can be a truncated file, and only compiled code survives that.
  if (!a || !b) return kDeclined;
  size_t size = static_cast<size_t>(std::max(length, 0)) << shift;
  size_t at = first_difference(address_in<uint8_t>(a, a_offset), address_in<uint8_t>(b, b_offset), size);
  return at == size ? ~0 : static_cast<int32_t>(at >> shift);
}

int32_t index_within(const uint8_t* bytes, const void* found) {
  return found ? static_cast<int32_t>(static_cast<const uint8_t*>(found) - bytes) : -1;
}

int32_t find_byte(Ref array, int32_t wanted, int32_t from, int32_t end) {
  if (from >= end) return -1;
  if (from < 0 || !holds_units<uint8_t>(array, 0, end)) return kDeclined;
  const uint8_t* bytes = elements_of<uint8_t>(array);
  return index_within(bytes, std::memchr(bytes + from, wanted, static_cast<size_t>(end - from)));
}

int32_t find_bytes(Ref array, int32_t end, Ref pattern, int32_t size, int32_t from) {
  // memmem is linear whatever the input, but slow to start, so it takes over only after some false starts.
  constexpr int kFalseStarts = 8;
  if (!holds_units<uint8_t>(array, 0, end) || !holds_units<uint8_t>(pattern, 0, size) || size == 0 || from < 0)
    return kDeclined;
  const uint8_t *bytes = elements_of<uint8_t>(array), *wanted = elements_of<uint8_t>(pattern);
  for (int attempt = 0; attempt < kFalseStarts; ++attempt, ++from) {
    from = find_byte(array, wanted[0], from, end - size + 1);
    if (from < 0 || std::memcmp(bytes + from, wanted, static_cast<size_t>(size)) == 0) return from;
  }
  return index_within(bytes, memmem(bytes + from, static_cast<size_t>(end - from), wanted, static_cast<size_t>(size)));
}

int32_t count_positives(Ref array, int32_t start, int32_t count) {
  if (!holds_units<int8_t>(array, start, count)) return kDeclined;
  const int8_t* bytes = elements_of<int8_t>(array) + start;
  int32_t i = 0;
  while (count - i >= int32_t{kStride} && _mm_movemask_epi8(load_stride(bytes + i)) == 0) i += kStride;
  while (i < count && bytes[i] >= 0) ++i;
  return i;
}

int32_t inflate_bytes(Ref source, int32_t source_start, Ref target, int32_t target_start, int32_t count) {
  if (source == target || !holds_units<uint8_t>(source, source_start, count) ||
      !holds_units<uint16_t>(target, target_start, count))
    return kDeclined;
  const uint8_t* __restrict from = elements_of<uint8_t>(source) + source_start;
  std::copy_n(from, count, elements_of<uint16_t>(target) + target_start);
  return 0;
}

// Copies chars to bytes as long as they are at most kLargest, which is all ones. Returns how many.
template <uint16_t kLargest>
int32_t compress_chars(Ref source, int32_t source_start, Ref target, int32_t target_start, int32_t count) {
  if (source == target || !holds_units<uint16_t>(source, source_start, count) ||
      !holds_units<uint8_t>(target, target_start, count))
    return kDeclined;
  const uint16_t* from = elements_of<uint16_t>(source) + source_start;
  uint8_t* to = elements_of<uint8_t>(target) + target_start;
  int32_t i = 0;
  for (; count - i >= int32_t{kStride}; i += kStride) {
    __m128i low = load_stride(from + i), high = load_stride(from + i + kStride / 2);
    __m128i excess = _mm_andnot_si128(_mm_set1_epi16(kLargest), _mm_or_si128(low, high));
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(excess, _mm_setzero_si128())) != UINT16_MAX) break;
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i), _mm_packus_epi16(low, high));
  }
  for (uint16_t next; i < count && (next = from[i]) <= kLargest; ++i) to[i] = static_cast<uint8_t>(next);
  return i;
}

// Four terms at a time, so that one multiplication in four waits for the last.
template <typename T>
int32_t hash_units(Ref array, int32_t start, int32_t count, int32_t initial) {
  if (!holds_units<T>(array, start, count)) return kDeclined;
  const T* units = elements_of<T>(array) + start;
  auto term = [&](int32_t i) { return static_cast<uint32_t>(units[i]); };
  auto hash = static_cast<uint32_t>(initial);
  int32_t i = 0;
  for (; count - i >= 4; i += 4)
    hash = hash * (31 * 31 * 31 * 31) +
           (term(i) * (31 * 31 * 31) + term(i + 1) * (31 * 31) + term(i + 2) * 31 + term(i + 3));
  for (; i < count; ++i) hash = hash * 31 + term(i);
  return static_cast<int32_t>(hash);
}

int32_t hash_array(Ref array, int32_t start, int32_t count, int32_t initial, int32_t type) {
  switch (static_cast<BasicType>(type)) {
    case BasicType::kBoolean: return hash_units<uint8_t>(array, start, count, initial);
    case BasicType::kByte: return hash_units<int8_t>(array, start, count, initial);
    case BasicType::kChar: return hash_units<uint16_t>(array, start, count, initial);
    case BasicType::kShort: return hash_units<int16_t>(array, start, count, initial);
    case BasicType::kInt: return hash_units<int32_t>(array, start, count, initial);
    default: return kDeclined;
  }
}

// The caller has checked the range.
int32_t update_crc32c(int32_t initial, Ref array, int32_t start, int32_t end) {
  const uint8_t* bytes = elements_of<uint8_t>(array);
  uint64_t crc = static_cast<uint32_t>(initial);
  for (uint64_t word; end - start >= int32_t{sizeof word}; start += sizeof word) {
    std::memcpy(&word, bytes + start, sizeof word);
    crc = _mm_crc32_u64(crc, word);
  }
  for (; start < end; ++start) crc = _mm_crc32_u8(static_cast<uint32_t>(crc), bytes[start]);
  return static_cast<int32_t>(crc);
}

}  // namespace

std::span<const LeafRoutine> array_routines() {
  constexpr std::string_view kLatin1 = "java/lang/StringLatin1", kUtf16 = "java/lang/StringUTF16",
                             kCoding = "java/lang/StringCoding", kArrays = "java/util/Arrays",
                             kSupport = "jdk/internal/util/ArraysSupport";
  static const LeafRoutine kRoutines[] = {
      {kLatin1, "equals", "([B[B)Z", routine(arrays_equal<uint8_t>), false, BasicType::kByte},
      {kLatin1, "compareTo", "([B[B)I", routine(compare_strings<uint8_t>), false, BasicType::kByte},
      {kLatin1, "indexOfChar", "([BIII)I", routine(find_byte), true, BasicType::kByte},
      {kLatin1, "indexOf", "([BI[BII)I", routine(find_bytes), true, BasicType::kByte},
      {kLatin1, "inflate", "([BI[CII)V", routine(inflate_bytes), true},
      {kLatin1, "inflate", "([BI[BII)V", routine(inflate_bytes), true, BasicType::kByte},
      {kUtf16, "compareTo", "([B[B)I", routine(compare_strings<uint16_t>), false, BasicType::kByte},
      {kUtf16, "compress", "([CI[BII)I", routine(compress_chars<0xff>), true},
      {kUtf16, "compress", "([BI[BII)I", routine(compress_chars<0xff>), true, BasicType::kByte},
      {kCoding, "countPositives", "([BII)I", routine(count_positives), true, BasicType::kByte},
      {kCoding, "implEncodeISOArray", "([BI[BII)I", routine(compress_chars<0xff>), true, BasicType::kByte},
      {kCoding, "implEncodeAsciiArray", "([CI[BII)I", routine(compress_chars<0x7f>), true},
      {kArrays, "equals", "([B[B)Z", routine(arrays_equal<uint8_t>), false, BasicType::kByte},
      {kArrays, "equals", "([C[C)Z", routine(arrays_equal<uint16_t>), false},
      {kSupport, "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", routine(find_mismatch), true},
      {kSupport, "vectorizedHashCode", "(Ljava/lang/Object;IIII)I", routine(hash_array), true},
      {"java/util/zip/CRC32C", "updateBytes", "(I[BII)I", routine(update_crc32c), false, BasicType::kByte},
  };
  return kRoutines;
}

}  // namespace weft::jit
