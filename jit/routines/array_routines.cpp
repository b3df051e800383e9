// Equality, order and hashes of arrays, and of the arrays behind strings.
#include <bit>

#include "jit/routines/authoring.h"

namespace weft::jit {
namespace {

// Of the bytes at these offsets in the objects; `size` if there is none.
[[gnu::always_inline]] inline std::optional<size_t> first_difference(Ref& a, size_t a_offset, Ref& b, size_t b_offset,
                                                                     size_t size) {
  auto step = [&](size_t done, size_t count) {
    return processor.text->mismatch(address_in<uint8_t>(a, a_offset + done), address_in<uint8_t>(b, b_offset + done),
                                    count);
  };
  return search_in_steps(size, step, a, b);
}

[[gnu::noinline]] Answer long_arrays_equal(Ref a, Ref b, size_t size) {
  std::optional<size_t> same = first_difference(a, array_base_offset(1), b, array_base_offset(1), size);
  return same ? *same == size : kDeclined;
}

// Short arrays are compared in words that overlap, and that may begin in the length, which is the same in both.
template <typename T>
Answer arrays_equal(Ref a, Ref b) {
  static_assert(array_base_offset(sizeof(T)) == kArrayLengthOffset + sizeof(int32_t));
  if (a == b || !a || !b) return a == b;
  if (array_length(a) != array_length(b)) return false;
  size_t size = static_cast<size_t>(array_length(a)) * sizeof(T), end = array_base_offset(sizeof(T)) + size;
  auto difference = [&]<typename Word>(Word, size_t offset) {
    Word x, y;
    __builtin_memcpy(&x, address_in<uint8_t>(a, offset), sizeof x);
    __builtin_memcpy(&y, address_in<uint8_t>(b, offset), sizeof y);
    return x ^ y;
  };
  auto at_both_ends = [&](auto word) {
    return difference(word, array_base_offset(1) - (size < sizeof word ? 4 : 0)) | difference(word, end - sizeof word);
  };
  if (size <= 4) return difference(uint32_t{}, end - 4) == 0;
  if (size <= 16) return at_both_ends(uint64_t{}) == 0;
  if (size <= 32) return at_both_ends(static_cast<unsigned __int128>(0)) == 0;
  return long_arrays_equal(a, b, size);
}

// Of two strings whose first `same` bytes agree, and no more.
template <typename Char>
int32_t order_after(Ref a, Ref b, int32_t same) {
  int32_t a_size = array_length(a), b_size = array_length(b), index = same / int32_t{sizeof(Char)};
  if (same == std::min(a_size, b_size)) return (a_size - b_size) / int32_t{sizeof(Char)};
  return elements_of<Char>(a)[index] - elements_of<Char>(b)[index];
}

template <typename Char>
[[gnu::noinline]] Answer compare_long_strings(Ref a, Ref b, int32_t common) {
  std::optional<size_t> same = first_difference(a, array_base_offset(1), b, array_base_offset(1), common);
  return same ? order_after<Char>(a, b, static_cast<int32_t>(*same)) : kDeclined;
}

// A string's bytes are never null.
template <typename Char>
Answer compare_strings(Ref a, Ref b) {
  int32_t common = std::min(array_length(a), array_length(b)), same = 0;
  if (common < Window::kSmallestEnd) {
    while (same < common && elements_of<uint8_t>(a)[same] == elements_of<uint8_t>(b)[same]) ++same;
  } else {
    Window window(0, common);
    same = std::countr_one(window.bits_of(_mm_cmpeq_epi8(window.read(a), window.read(b))));
  }
  return same == Window::kBytes ? compare_long_strings<Char>(a, b, common) : order_after<Char>(a, b, same);
}

Answer compare_latin1_to_utf16(Ref a, Ref b) {
  int32_t a_length = array_length(a), b_length = array_length(b) / 2;
  auto common = static_cast<size_t>(std::min(a_length, b_length));
  auto step = [&](size_t done, size_t count) {
    return processor.text->mismatch_widened(elements_of<uint8_t>(a) + done, elements_of<uint16_t>(b) + done, count);
  };
  std::optional<size_t> same = search_in_steps(common, step, a, b);
  if (!same) return kDeclined;
  return *same == common ? a_length - b_length : elements_of<uint8_t>(a)[*same] - elements_of<uint16_t>(b)[*same];
}

// The result is the complement of the elements that are left to the caller, if none differs.
Answer find_mismatch(Ref a, size_t a_offset, Ref b, size_t b_offset, int32_t length, int32_t shift) {
  size_t size = static_cast<size_t>(std::max(length, 0)) << shift;
  auto compare = [&]() -> Answer {
    std::optional<size_t> same = first_difference(a, a_offset, b, b_offset, size);
    return !same ? kDeclined : *same == size ? ~0 : static_cast<int32_t>(*same >> shift);
  };
  if (a && b) return compare();
  return size <= kStep ? read_mapping(compare) : kDeclined;  // The memory's arena could be closed during a pause.
}

template <typename T>
Answer hash_units(kernels::TextKernels::Hash<T> kernel, Ref array, int32_t start, int32_t length, int32_t initial) {
  auto hash = static_cast<uint32_t>(initial);
  auto step = [&](size_t done, size_t count) { hash = kernel(hash, elements_of<T>(array) + start + done, count); };
  bool is_done = holds_units<T>(array, start, length) && work_in_steps(length, step, array);
  return is_done ? static_cast<int32_t>(hash) : kDeclined;
}

Answer hash_array(Ref array, int32_t start, int32_t length, int32_t initial, int32_t type) {
  const kernels::TextKernels& text = *processor.text;
  switch (static_cast<BasicType>(type)) {
    case BasicType::kBoolean: return hash_units(text.hash_unsigned_bytes, array, start, length, initial);
    case BasicType::kByte: return hash_units(text.hash_bytes, array, start, length, initial);
    case BasicType::kChar: return hash_units(text.hash_chars, array, start, length, initial);
    case BasicType::kShort: return hash_units(text.hash_shorts, array, start, length, initial);
    case BasicType::kInt: return hash_units(text.hash_ints, array, start, length, initial);
    default: return kDeclined;
  }
}

}  // namespace

void add_array_routines(std::vector<Routine>& routines) {
  constexpr std::string_view kLatin1 = "java/lang/StringLatin1", kArrays = "java/util/Arrays",
                             kSupport = "jdk/internal/util/ArraysSupport";
  constexpr Routine::Traits kBytes = {.elements = BasicType::kByte, .is_repeatable = true},
                            kMixed = {.is_repeatable = true};
  routines.insert(
      routines.end(),
      {
          routine<arrays_equal<uint8_t>>(kLatin1, "equals", "([B[B)Z", kBytes),
          routine<compare_strings<uint8_t>>(kLatin1, "compareTo", "([B[B)I", kBytes),
          routine<compare_latin1_to_utf16>(kLatin1, "compareToUTF16", "([B[B)I", kBytes),
          routine<compare_strings<uint16_t>>("java/lang/StringUTF16", "compareTo", "([B[B)I", kBytes),
          routine<arrays_equal<uint8_t>>(kArrays, "equals", "([B[B)Z", kBytes),
          routine<arrays_equal<uint16_t>>(kArrays, "equals", "([C[C)Z",
                                          {.elements = BasicType::kChar, .is_repeatable = true}),
          routine<find_mismatch>(kSupport, "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", kMixed),
          routine<hash_array>(kSupport, "vectorizedHashCode", "(Ljava/lang/Object;IIII)I", kMixed),
      });
}

}  // namespace weft::jit
