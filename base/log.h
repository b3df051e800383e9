// What the VM tells its user. Each call writes whole lines at once, so threads do not interleave.
#pragma once

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <string_view>

namespace weft {

inline constexpr std::string_view kVmName = "Weft 64-Bit Server VM";

// An embedding program's, for all that the VM itself writes to standard output and error. Set while the VM starts.
inline constinit int (*print_hook)(FILE* stream, const char* format, va_list arguments) = nullptr;

// Unbuffered and async-signal-safe. False, with errno set, if the file refuses.
bool write_fully(int file, std::string_view text);

// One line on stderr, unless -XX:-PrintWarnings is set.
void log_warning(std::string_view message);

// The sets of tags under which Weft has something for -Xlog.
enum class LogTopic : uint8_t {
  kCds,
  kClassLoad,
  kClassUnload,
  kGc,
  kGcCpu,
  kGcExit,
  kGcHeap,
  kGcInit,
  kGcMarking,
  kGcPhases,
  kGcStart,
  kLogging,
  kSafepoint,
};

// A bit for each topic that some output takes at level info. Written while the VM starts.
inline constinit uint32_t logged_topics = 0;

inline bool is_logged(LogTopic topic) { return (logged_topics >> static_cast<int>(topic) & 1) != 0; }

// "[0.012s][info][gc] message", to each output that asked for the topic.
void log_info(LogTopic topic, std::string_view message);

// Where the uptime counts from, on the monotonic clock.
int64_t log_start_nanos();

// Between these two, lines are only queued, so that no output is waited for while the world is stopped.
void hold_log();
void release_log();

// Returns when every line so far has been written, held or not. exit() does this by itself.
void flush_log();

}  // namespace weft
