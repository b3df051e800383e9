// What the -Xlog options ask for.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/log.h"
#include "base/units.h"

namespace weft {

// Each table of names is in the order of its enumeration.
inline constexpr std::string_view kLogTopicTags[] = {
    "cds",     "class,load", "class,unload", "gc",       "gc,cpu",  "gc,exit",   "gc,heap",
    "gc,init", "gc,marking", "gc,phases",    "gc,start", "logging", "safepoint",
};
inline constexpr size_t kLogTopicCount = std::size(kLogTopicTags);
static_assert(kLogTopicCount == static_cast<size_t>(LogTopic::kSafepoint) + 1);

enum class LogLevel : uint8_t { kTrace, kDebug, kInfo, kWarning, kError, kOff };
inline constexpr std::string_view kLogLevelNames[] = {"trace", "debug", "info", "warning", "error", "off"};

// A line has its decorations in this order, however they were listed.
enum class LogDecorator : uint8_t {
  kTime,
  kUtcTime,
  kUptime,
  kTimeMillis,
  kUptimeMillis,
  kTimeNanos,
  kUptimeNanos,
  kHostname,
  kPid,
  kTid,
  kLevel,
  kTags,
};
inline constexpr size_t kLogDecoratorCount = static_cast<size_t>(LogDecorator::kTags) + 1;

constexpr uint32_t bit_of(LogDecorator decorator) { return uint32_t{1} << static_cast<int>(decorator); }
inline constexpr uint32_t kDefaultLogDecorators =
    bit_of(LogDecorator::kUptime) | bit_of(LogDecorator::kLevel) | bit_of(LogDecorator::kTags);

struct LogOutputConfig {
  static constexpr std::string_view kFilePrefix = "file=";

  explicit LogOutputConfig(std::string_view output_name, LogLevel level = LogLevel::kOff) : name(output_name) {
    levels.fill(level);
  }
  bool is_file() const { return name.starts_with(kFilePrefix); }
  bool takes(LogTopic topic, LogLevel level) const { return level >= levels[static_cast<size_t>(topic)]; }

  std::string name;  // "stdout", "stderr" or "file=PATTERN".
  std::array<LogLevel, kLogTopicCount> levels{};
  uint32_t decorators = kDefaultLogDecorators;
  size_t file_count = 5;         // Archives. Zero turns rotation off, and an existing file is overwritten.
  size_t file_size = 20 * kMiB;  // Zero rotates only at start-up.
  // The option that first named the output, and that option's last part, for the message if it cannot be opened.
  std::string option, output_options;
};

// What -Xlog:async does with a line when the queue is full.
enum class LogOverflow : uint8_t { kDrop, kStall };

struct LogConfig {
  struct Warning {
    LogTopic topic;
    std::string message;
  };

  std::vector<LogOutputConfig> outputs = {LogOutputConfig("stdout", LogLevel::kWarning), LogOutputConfig("stderr")};
  std::optional<LogOverflow> async;
  std::vector<Warning> warnings;  // About the options themselves.
};

// `reason`, and a line that names the output.
std::string describe_failed_output(const LogOutputConfig& output, std::string_view reason);

struct LogFailure {
  std::string option;
  std::string reason;  // One line or more.
};

// Opens the outputs, in place of any earlier ones. Only while the VM starts.
std::optional<LogFailure> start_log(const LogConfig& config);

// Says on stdout, under the tag "logging", why the log cannot start.
void log_configuration_error(std::string_view reason);

}  // namespace weft
