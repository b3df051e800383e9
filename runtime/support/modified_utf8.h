// Modified UTF-8 (JVMS 4.4.7): each UTF-16 unit is encoded by itself, and NUL takes two bytes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace weft {

// Whether every byte stands for itself.
bool is_plain_ascii(std::string_view text);

size_t modified_utf8_length(std::u16string_view text);
std::string encode_modified_utf8(std::u16string_view text);
// Takes any bytes, as native code supplies them. A four-byte sequence of standard UTF-8 becomes a surrogate pair, and a
// byte that starts no valid sequence is read as Latin-1.
std::u16string decode_modified_utf8(std::string_view text);
// Joins each pair of surrogates into one four-byte sequence, and leaves all else as it is.
std::string to_standard_utf8(std::string_view text);

}  // namespace weft
