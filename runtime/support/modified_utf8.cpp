#include "runtime/support/modified_utf8.h"

#include <bit>
#include <cstdint>

namespace weft {
namespace {

size_t encoded_unit_length(char16_t unit) {
  if (unit >= 0x800) return 3;
  return unit == 0 || unit >= 0x80 ? 2 : 1;
}

// Takes one character off the front of `text`.
char32_t take_code_point(std::string_view& text) {
  auto first = static_cast<uint8_t>(text[0]);
  auto length = static_cast<size_t>(std::countl_one(first));
  bool valid = length >= 2 && length <= 4 && length <= text.size();
  char32_t code_point = first & (0x7f >> length);
  for (size_t i = 1; valid && i < length; ++i) {
    valid = (text[i] & 0xc0) == 0x80;
    code_point = code_point << 6 | (text[i] & 0x3f);
  }
  valid = valid && code_point <= 0x10ffff;
  text.remove_prefix(valid ? length : 1);
  return valid ? code_point : first;
}

}  // namespace

bool is_plain_ascii(std::string_view text) {
  bool plain = true;
  for (char byte : text) plain &= static_cast<int8_t>(byte) > 0;
  return plain;
}

size_t modified_utf8_length(std::u16string_view text) {
  size_t length = 0;
  for (char16_t unit : text) length += encoded_unit_length(unit);
  return length;
}

std::string encode_modified_utf8(std::u16string_view text) {
  std::string result;
  result.reserve(modified_utf8_length(text));
  for (char16_t unit : text) {
    size_t length = encoded_unit_length(unit);
    if (length == 3) result += static_cast<char>(0xe0 | unit >> 12);
    if (length >= 2) result += static_cast<char>(length == 3 ? 0x80 | (unit >> 6 & 0x3f) : 0xc0 | unit >> 6);
    result += static_cast<char>(length == 1 ? unit : 0x80 | (unit & 0x3f));
  }
  return result;
}

std::u16string decode_modified_utf8(std::string_view text) {
  std::u16string result;
  result.reserve(text.size());
  while (!text.empty()) {
    char32_t code_point = take_code_point(text);
    if (code_point > 0xffff) {
      result += static_cast<char16_t>(0xd800 + ((code_point - 0x10000) >> 10));
      code_point = 0xdc00 + (code_point & 0x3ff);
    }
    result += static_cast<char16_t>(code_point);
  }
  return result;
}

std::string to_standard_utf8(std::string_view text) {
  std::string standard;
  standard.reserve(text.size());
  while (!text.empty()) {
    std::string_view rest = text;
    const char32_t high = take_code_point(rest) - 0xd800;
    const char32_t low = high < 0x400 && !rest.empty() ? take_code_point(rest) - 0xdc00 : 0x400;
    if (low >= 0x400) {
      standard += text.front();
      text.remove_prefix(1);
      continue;
    }
    const char32_t code_point = 0x10000 + (high << 10 | low);
    standard += static_cast<char>(0xf0 | code_point >> 18);
    for (const int shift : {12, 6, 0}) standard += static_cast<char>(0x80 | (code_point >> shift & 0x3f));
    text = rest;
  }
  return standard;
}

}  // namespace weft
