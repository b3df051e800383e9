// The grammar of text in a class file: modified UTF-8, names and descriptors (JVMS 4.2, 4.3 and 4.4.7).
#pragma once

#include <cstdint>
#include <string_view>

namespace weft {

// Compilers before version 48 wrote some characters in more bytes than they need.
bool is_modified_utf8(std::string_view text, bool allow_overlong);

// Before version 49 the parts of a name had to be Java identifiers.
class NameGrammar {
 public:
  enum class Fault : uint8_t { kNone, kMalformed, kBadClassName, kTooManyDimensions };

  explicit NameGrammar(uint16_t major_version) : needs_identifiers_(major_version < 49) {}

  bool is_field_name(std::string_view text) const;
  bool is_method_name(std::string_view text) const;
  // An array class is named by its descriptor.
  Fault check_class_name(std::string_view text) const;
  Fault check_field_descriptor(std::string_view text) const;
  Fault check_method_descriptor(std::string_view text) const;

 private:
  bool is_binary_name(std::string_view text) const;
  // Removes one field descriptor from the front of `text`.
  Fault skip_field_descriptor(std::string_view& text) const;

  bool needs_identifiers_;
};

}  // namespace weft
