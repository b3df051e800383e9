#include "base/text.h"

#include <fcntl.h>
#include <unistd.h>

namespace weft {

std::vector<std::string_view> split_text(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::optional<size_t> parse_size(std::string_view text) {
  const int base = consume_prefix(text, "0x") || consume_prefix(text, "0X") ? 16 : 10;
  size_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc()) return std::nullopt;
  if (end == text.end()) return value;
  const size_t unit = std::string_view("kKmMgGtT").find(*end);
  if (unit == std::string_view::npos || end + 1 != text.end()) return std::nullopt;
  if (__builtin_mul_overflow(value, size_t{1} << (10 * (unit / 2 + 1)), &value)) return std::nullopt;
  return value;
}

std::optional<std::string> read_text_file(const std::string& path, size_t enough) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::string text;
  char buffer[4096];
  ssize_t count = 0;
  while (text.size() < enough && (count = read(file, buffer, sizeof buffer)) > 0) text.append(buffer, count);
  close(file);
  if (count < 0) return std::nullopt;
  return text;
}

}  // namespace weft
