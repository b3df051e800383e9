// Small pieces of text handling that the standard library lacks.
#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// Removes `prefix` from `text` if it starts with it.
inline bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Keeps empty pieces, so there is always at least one.
std::vector<std::string_view> split_text(std::string_view text, char separator);

// The whole of `text` as a decimal number.
template <typename T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

// Decimal or 0x digits and at most one of k, m, g and t, in either case. Nothing on overflow.
std::optional<size_t> parse_size(std::string_view text);

// Also works on files that report no size, like those of /proc. Reading stops once it has `enough` bytes.
std::optional<std::string> read_text_file(const std::string& path, size_t enough = std::string::npos);

}  // namespace weft
