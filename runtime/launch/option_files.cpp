#include "runtime/launch/option_files.h"

#include <fmt/core.h>

#include <cctype>
#include <utility>

#include "base/text.h"

namespace weft {

std::optional<std::vector<std::string>> split_options(std::string_view text, bool has_comments) {
  std::vector<std::string> words;
  bool in_word = false, in_comment = false;
  char quote = 0;
  for (const char c : text) {
    in_comment = in_comment ? c != '\n' && c != '\r' : has_comments && !in_word && c == '#';
    if (in_comment || (!quote && std::isspace(static_cast<unsigned char>(c)))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote && c == quote) {
      quote = 0;
    } else if (!quote && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  if (quote) return std::nullopt;
  return words;
}

std::optional<std::string> read_options_file(const std::string& path) {
  return read_text_file(path, kLargestOptionsFile + 1);
}

std::optional<std::string> split_options_file(std::string_view path, std::string_view text,
                                              std::vector<std::string>& words) {
  if (text.size() > kLargestOptionsFile)
    return fmt::format("Options file '{}' is larger than {} MiB", path, kLargestOptionsFile / kMiB);
  if (text.find('\0') != std::string_view::npos)
    return fmt::format("Options file '{}' holds a zero byte. If it is UTF-16, save it as UTF-8", path);
  consume_prefix(text, "\xef\xbb\xbf");
  std::optional<std::vector<std::string>> found = split_options(text, true);
  if (!found) return fmt::format("Unmatched quote in {}", path);
  words = std::move(*found);
  return std::nullopt;
}

}  // namespace weft
