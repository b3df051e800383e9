#include "runtime/classfile/names.h"

#include <algorithm>
#include <cstring>

namespace weft {
namespace {

constexpr size_t kMaxDescriptorDimensions = 255;

bool is_ascii_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Everything outside ASCII is let through, as later versions do.
bool is_identifier_part(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || is_ascii_digit(letter) ||
         letter == '_' || letter == '$' || static_cast<uint8_t>(letter) >= 0x80;
}

bool is_unqualified_part(char letter) { return letter != '.' && letter != ';' && letter != '[' && letter != '/'; }

// Whether each of the eight bytes lies between 1 and 127.
bool is_plain_ascii_word(const char* at) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  uint64_t word;
  std::memcpy(&word, at, sizeof word);
  return ((word | (word - kOnes)) & kOnes << 7) == 0;
}

}  // namespace

bool is_modified_utf8(std::string_view text, bool allow_overlong) {
  size_t at = 0;
  while (at + 8 <= text.size() && is_plain_ascii_word(&text[at])) at += 8;
  while (at < text.size()) {
    auto first = static_cast<uint8_t>(text[at++]);
    if (first >= 1 && first < 0x80) continue;
    if (first < 0xc0 || first >= 0xf0) return false;
    size_t followers = first < 0xe0 ? 1 : 2;
    if (text.size() - at < followers) return false;
    uint32_t value = first & (followers == 1 ? 0x1f : 0x0f);
    for (size_t i = 0; i < followers; ++i) {
      auto next = static_cast<uint8_t>(text[at++]);
      if ((next & 0xc0) != 0x80) return false;
      value = value << 6 | (next & 0x3f);
    }
    bool is_shortest = followers == 1 ? value == 0 || value >= 0x80 : value >= 0x800;
    if (!is_shortest && !allow_overlong) return false;
  }
  return true;
}

bool NameGrammar::is_field_name(std::string_view text) const {
  if (text.empty()) return false;
  if (needs_identifiers_) return !is_ascii_digit(text[0]) && std::all_of(text.begin(), text.end(), is_identifier_part);
  return std::all_of(text.begin(), text.end(), is_unqualified_part);
}

bool NameGrammar::is_method_name(std::string_view text) const {
  if (text == "<init>" || text == "<clinit>") return true;
  return is_field_name(text) &&
         std::none_of(text.begin(), text.end(), [](char letter) { return letter == '<' || letter == '>'; });
}

bool NameGrammar::is_binary_name(std::string_view text) const {
  if (text.empty()) return false;
  if (needs_identifiers_ ? is_ascii_digit(text[0]) : text.front() == '/' || text.back() == '/') return false;
  char previous = 0;
  for (char letter : text) {
    if (letter == '/' ? previous == '/'
                      : !(needs_identifiers_ ? is_identifier_part(letter) : is_unqualified_part(letter)))
      return false;
    previous = letter;
  }
  return true;
}

NameGrammar::Fault NameGrammar::skip_field_descriptor(std::string_view& text) const {
  size_t dimensions = std::min(text.find_first_not_of('['), text.size());
  if (dimensions > kMaxDescriptorDimensions) return Fault::kTooManyDimensions;
  text.remove_prefix(dimensions);
  if (text.empty()) return Fault::kMalformed;
  size_t end = 0;
  if (text[0] == 'L') {
    end = text.find(';');
    if (end == std::string_view::npos) return Fault::kMalformed;
    if (!is_binary_name(text.substr(1, end - 1))) return needs_identifiers_ ? Fault::kMalformed : Fault::kBadClassName;
  } else if (std::string_view("IZJBCDFS").find(text[0]) == std::string_view::npos) {
    return Fault::kMalformed;
  }
  text.remove_prefix(end + 1);
  return Fault::kNone;
}

NameGrammar::Fault NameGrammar::check_class_name(std::string_view text) const {
  if (text.starts_with('[')) return check_field_descriptor(text);
  return is_binary_name(text) ? Fault::kNone : Fault::kMalformed;
}

NameGrammar::Fault NameGrammar::check_field_descriptor(std::string_view text) const {
  Fault fault = skip_field_descriptor(text);
  return fault == Fault::kNone && !text.empty() ? Fault::kMalformed : fault;
}

NameGrammar::Fault NameGrammar::check_method_descriptor(std::string_view text) const {
  if (!text.starts_with('(')) return Fault::kMalformed;
  text.remove_prefix(1);
  while (!text.starts_with(')')) {
    if (Fault fault = skip_field_descriptor(text); fault != Fault::kNone) return fault;
  }
  return text == ")V" ? Fault::kNone : check_field_descriptor(text.substr(1));
}

}  // namespace weft
