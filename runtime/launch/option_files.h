// Options that come as one text: from an environment variable, -XX:VMOptionsFile or -XX:Flags.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace weft {

inline constexpr size_t kLargestOptionsFile = 4 * kMiB;

// Splits at white space; quotes of either kind group words. With `has_comments`, a # that begins a word hides the rest
// of its line. Nothing if a quote is left open.
std::optional<std::vector<std::string>> split_options(std::string_view text, bool has_comments = false);

// Stops soon after the limit. Nothing if the file cannot be read.
std::optional<std::string> read_options_file(const std::string& path);

// Puts the options of a file's `text` in `words`, or returns what is wrong with the file.
std::optional<std::string> split_options_file(std::string_view path, std::string_view text,
                                              std::vector<std::string>& words);

}  // namespace weft
