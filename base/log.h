// What the VM tells its user. Each call writes whole lines at once, so threads do not interleave.
#pragma once

#include <string_view>

namespace weft {

inline constexpr std::string_view kVmName = "Weft 64-Bit Server VM";

// Unbuffered and async-signal-safe.
void write_fully(int file, std::string_view text);

// One line on stderr, unless -XX:-PrintWarnings is set.
void log_warning(std::string_view message);

// "[0.012s][info][gc] message", as -Xlog writes it. The caller checks that `tags` was asked for.
void log_info(std::string_view tags, std::string_view message);
// Sends log_info to `file` in place of stdout. Only while the VM starts.
void set_log_file(int file);

}  // namespace weft
