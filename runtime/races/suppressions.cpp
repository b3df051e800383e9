#include "runtime/races/suppressions.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace weft {
namespace {

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view kBlanks = " \t";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// Only * is special.
std::string fnmatch_pattern(std::string_view text) {
  std::string pattern;
  for (char letter : text) {
    if (letter == '[' || letter == '?' || letter == '\\') pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& each) { return fnmatch(each.c_str(), name.c_str(), 0) == 0; });
}

}  // namespace

bool Suppressions::parse(std::string_view text, std::string& error) {
  if (text.find('\0') != text.npos) {
    error = "it is not UTF-8 text; if it is UTF-16, save it again as UTF-8";
    return false;
  }
  consume_prefix(text, "\xef\xbb\xbf");
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    consume_prefix(text, "\r");
    consume_prefix(text, "\n");
    line = without_blanks(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    size_t colon = line.find(':');
    std::string kind(without_blanks(line.substr(0, colon)));
    std::ranges::transform(kind, kind.begin(), [](unsigned char letter) { return std::tolower(letter); });
    std::string_view pattern = colon == line.npos ? "" : without_blanks(line.substr(colon + 1));
    bool has_blank = pattern.find_first_of(" \t") != pattern.npos || pattern.find("\xc2\xa0") != pattern.npos;
    if ((kind != "variable" && kind != "method") || pattern.empty() || has_blank) {
      error = fmt::format("line {}: expected \"variable: NAME\" or \"method: NAME\", but found \"{}\"", number, line);
      return false;
    }
    (kind == "variable" ? variables_ : methods_).push_back(fnmatch_pattern(pattern));
  }
  return true;
}

bool Suppressions::covers_variable(const std::string& name) const { return matches_any(variables_, name); }

bool Suppressions::covers_method(const std::string& name) const { return matches_any(methods_, name); }

}  // namespace weft
