#include <fmt/core.h>

#include "objects/descriptor.h"
#include "runtime/jni/native_lookup.h"
#include "runtime/support/modified_utf8.h"

namespace weft {
namespace {

bool is_ascii_alphanumeric(char16_t unit) {
  return (unit >= '0' && unit <= '9') || (unit >= 'A' && unit <= 'Z') || (unit >= 'a' && unit <= 'z');
}

// Appends "_" and the escaped text. Fails where a digit from 0 to 3 would follow a separator and so read as an escape.
bool append_mangled(std::string& symbol, std::string_view text) {
  symbol += '_';
  bool after_separator = true;
  for (char16_t unit : decode_modified_utf8(text)) {
    if (after_separator && unit >= '0' && unit <= '3') return false;
    after_separator = unit == '/';
    switch (unit) {
      case '/': symbol += '_'; break;
      case '_': symbol += "_1"; break;
      case ';': symbol += "_2"; break;
      case '[': symbol += "_3"; break;
      default:
        if (is_ascii_alphanumeric(unit))
          symbol += static_cast<char>(unit);
        else
          symbol += fmt::format("_0{:04x}", static_cast<unsigned>(unit));
    }
  }
  return true;
}

}  // namespace

std::string short_native_name(std::string_view class_name, std::string_view method_name) {
  std::string symbol = "Java";
  return append_mangled(symbol, class_name) && append_mangled(symbol, method_name) ? symbol : "";
}

std::string long_native_name(std::string_view class_name, std::string_view method_name, std::string_view descriptor) {
  std::string symbol = short_native_name(class_name, method_name);
  if (symbol.empty()) return symbol;
  symbol += '_';
  size_t parameters_length = descriptor.size() - result_descriptor(descriptor).size() - 2;
  return append_mangled(symbol, descriptor.substr(1, parameters_length)) ? symbol : "";
}

}  // namespace weft
