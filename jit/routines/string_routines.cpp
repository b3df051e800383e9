// Searching in strings, and converting between their codings.
#include <bit>
#include <cstring>

#include "jit/routines/authoring.h"

namespace weft::jit {
namespace {

size_t find_unit(const uint8_t* text, size_t count, uint8_t wanted) {
  return processor.text->find_byte(text, count, wanted);
}
size_t find_unit(const uint16_t* text, size_t count, uint16_t wanted) {
  return processor.text->find_char(text, count, wanted);
}
size_t find_pair(const uint8_t* text, size_t count, uint8_t first, uint8_t last, size_t distance) {
  return processor.text->find_bytes(text, count, first, last, distance);
}
size_t find_pair(const uint16_t* text, size_t count, uint16_t first, uint16_t last, size_t distance) {
  return processor.text->find_chars(text, count, first, last, distance);
}

template <typename Char>
[[gnu::noinline]] Answer find_char(Ref text, int32_t wanted, int32_t from, int32_t end) {
  auto unit = static_cast<Char>(wanted);
  if (from >= end) return -1;
  if (from < 0 || (sizeof(Char) == 2 && unit != wanted) || !holds_units<Char>(text, 0, end)) return kDeclined;
  auto step = [&](size_t done, size_t count) { return find_unit(elements_of<Char>(text) + from + done, count, unit); };
  std::optional<size_t> skipped = search_in_steps(end - from, step, text);
  if (!skipped) return kDeclined;
  int32_t index = from + static_cast<int32_t>(*skipped);
  return index == end ? -1 : index;
}

Answer find_latin1_char(Ref text, int32_t wanted, int32_t from, int32_t end) {
  if (text && from >= 0 && from < end && end >= Window::kSmallestEnd && end <= array_length(text)) {
    Window window(from, end);
    uint32_t found = window.bits_of(_mm_cmpeq_epi8(window.read(text), _mm_set1_epi8(static_cast<char>(wanted))));
    if (found != 0) return from + std::countr_zero(found);
    if (window.end() == end) return -1;
  }
  return find_char<uint8_t>(text, wanted, from, end);
}

// Candidates are the places where the pattern's first and last chars both fit.
template <typename Char, typename PatternChar>
Answer find_string(Ref text, int32_t end, Ref pattern, int32_t length, int32_t from) {
  constexpr size_t kCostOfCandidate = 16;
  if (!holds_units<Char>(text, from, int64_t{end} - from) || !holds_units<PatternChar>(pattern, 0, length) ||
      length == 0 || length > int32_t{kStep} || length > end)
    return kDeclined;
  auto size = static_cast<size_t>(length), at = static_cast<size_t>(from), limit = static_cast<size_t>(end) - size + 1;
  for (size_t work = 0, wasted = 0; at < limit;) {
    if (work >= kStep) {
      if (!try_pause(text, pattern)) return kDeclined;
      work = 0;
    }
    const Char* chars = elements_of<Char>(text);
    const PatternChar* wanted = elements_of<PatternChar>(pattern);
    size_t places = std::min(limit - at, kStep), skipped;
    if (sizeof(Char) == 1 && wasted > 4 * (at - from) + 1024) {
      // memmem is linear whatever the input, but slow to start.
      auto* found = static_cast<const Char*>(memmem(chars + at, places + size - 1, wanted, size));
      skipped = found ? static_cast<size_t>(found - chars) - at : places;
    } else {
      skipped = find_pair(chars + at, places, wanted[0], wanted[size - 1], size - 1);
    }
    at += skipped, work += skipped;
    if (skipped == places) continue;
    auto matched = static_cast<size_t>(std::mismatch(wanted, wanted + size, chars + at).first - wanted);
    if (matched == size) return static_cast<int32_t>(at);
    work += matched + kCostOfCandidate, wasted += matched + kCostOfCandidate;
    ++at;
  }
  return -1;
}

template <typename Char, typename PatternChar>
Answer find_whole_string(Ref text, Ref pattern) {
  int32_t end = array_length(text) / int32_t{sizeof(Char)},
          length = array_length(pattern) / int32_t{sizeof(PatternChar)};
  return length == 0 ? 0 : length > end ? -1 : find_string<Char, PatternChar>(text, end, pattern, length, 0);
}

Answer count_positives(Ref array, int32_t start, int32_t length) {
  if (!holds_units<uint8_t>(array, start, length)) return kDeclined;
  auto step = [&](size_t done, size_t count) {
    return processor.text->find_negative(elements_of<uint8_t>(array) + start + done, count);
  };
  std::optional<size_t> positives = search_in_steps(length, step, array);
  return positives ? static_cast<int32_t>(*positives) : kDeclined;
}

template <typename From, typename To>
bool can_convert(Ref source, int32_t source_start, Ref target, int32_t target_start, int64_t length) {
  return source != target && holds_units<From>(source, source_start, length) &&
         holds_units<To>(target, target_start, length);
}

Answer inflate_bytes(Ref source, int32_t source_start, Ref target, int32_t target_start, int32_t length) {
  auto step = [&](size_t done, size_t count) {
    processor.text->widen(elements_of<uint8_t>(source) + source_start + done,
                          elements_of<uint16_t>(target) + target_start + done, count);
  };
  bool is_done = can_convert<uint8_t, uint16_t>(source, source_start, target, target_start, length) &&
                 work_in_steps(length, step, source, target);
  return is_done ? Answer() : kDeclined;
}

// Copies chars to bytes as long as they are at most kLargest. Returns how many.
template <uint16_t kLargest>
Answer compress_chars(Ref source, int32_t source_start, Ref target, int32_t target_start, int32_t length) {
  if (!can_convert<uint16_t, uint8_t>(source, source_start, target, target_start, length)) return kDeclined;
  auto step = [&](size_t done, size_t count) {
    return processor.text->narrow(elements_of<uint16_t>(source) + source_start + done,
                                  elements_of<uint8_t>(target) + target_start + done, count, kLargest);
  };
  std::optional<size_t> copied = search_in_steps(length, step, source, target);
  return copied ? static_cast<int32_t>(*copied) : kDeclined;
}

Answer get_chars(Ref source, int32_t start, int32_t end, Ref target, int32_t target_start) {
  auto step = [&](size_t done, size_t count) {
    copy_primitives(source, element_offset<uint16_t>(start + done), target,
                    element_offset<uint16_t>(target_start + done), count * sizeof(uint16_t));
  };
  bool is_done =
      start >= end || (can_convert<uint16_t, uint16_t>(source, start, target, target_start, int64_t{end} - start) &&
                       work_in_steps(end - start, step, source, target));
  return is_done ? Answer() : kDeclined;
}

}  // namespace

void add_string_routines(std::vector<Routine>& routines) {
  constexpr std::string_view kLatin1 = "java/lang/StringLatin1", kUtf16 = "java/lang/StringUTF16",
                             kCoding = "java/lang/StringCoding";
  constexpr Routine::Traits kBytes = {.elements = BasicType::kByte, .is_repeatable = true},
                            kMixed = {.is_repeatable = true};
  routines.insert(
      routines.end(),
      {
          routine<find_latin1_char>(kLatin1, "indexOfChar", "([BIII)I", kBytes),
          routine<find_string<uint8_t, uint8_t>>(kLatin1, "indexOf", "([BI[BII)I", kBytes),
          routine<find_whole_string<uint8_t, uint8_t>>(kLatin1, "indexOf", "([B[B)I", kBytes),
          routine<inflate_bytes>(kLatin1, "inflate", "([BI[CII)V", kMixed),
          routine<inflate_bytes>(kLatin1, "inflate", "([BI[BII)V", kBytes),
          routine<find_char<uint16_t>>(kUtf16, "indexOfChar", "([BIII)I", kBytes),
          routine<find_string<uint16_t, uint16_t>>(kUtf16, "indexOf", "([BI[BII)I", kBytes),
          routine<find_whole_string<uint16_t, uint16_t>>(kUtf16, "indexOf", "([B[B)I", kBytes),
          routine<find_string<uint16_t, uint8_t>>(kUtf16, "indexOfLatin1", "([BI[BII)I", kBytes),
          routine<find_whole_string<uint16_t, uint8_t>>(kUtf16, "indexOfLatin1", "([B[B)I", kBytes),
          routine<compress_chars<0xff>>(kUtf16, "compress", "([CI[BII)I", kMixed),
          routine<compress_chars<0xff>>(kUtf16, "compress", "([BI[BII)I", kBytes),
          routine<get_chars>(kUtf16, "getChars", "([BII[CI)V", kMixed),
          routine<count_positives>(kCoding, "countPositives", "([BII)I", kBytes),
          routine<compress_chars<0xff>>(kCoding, "implEncodeISOArray", "([BI[BII)I", kBytes),
          routine<compress_chars<0x7f>>(kCoding, "implEncodeAsciiArray", "([CI[BII)I", kMixed),
          routine<compress_chars<0xff>>("sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I", kMixed),
      });
}

}  // namespace weft::jit
