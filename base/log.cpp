#include "base/log.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "base/flags.h"
#include "base/log_config.h"
#include "base/log_output.h"
#include "base/text.h"

namespace weft {
namespace {

// Daemon threads still log while the process exits.
[[clang::no_destroy]] constinit std::vector<std::unique_ptr<LogOutput>> log_outputs;
// Relaxed: it is read after queuing a line and cleared before delivering, both under an output's mutex. So either the
// releaser sees the line, or its author sees the release.
constinit std::atomic<bool> is_log_held = false;

void log_line(LogLevel level, LogTopic topic, std::string_view message) {
  for (const auto& output : log_outputs) {
    if (output->queue(level, topic, message) && !is_log_held.load(std::memory_order_relaxed)) output->deliver();
  }
}

uint32_t topics_of(const LogOutputConfig& output, LogLevel level) {
  uint32_t topics = 0;
  for (size_t topic = 0; topic < kLogTopicCount; topic++) {
    if (output.takes(static_cast<LogTopic>(topic), level)) topics |= uint32_t{1} << topic;
  }
  return topics;
}

int print_through_hook(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int result = print_hook(stream, format, arguments);
  va_end(arguments);
  return result;
}

}  // namespace

bool write_fully(int file, std::string_view text) {
  if (print_hook && (file == STDOUT_FILENO || file == STDERR_FILENO))
    return print_through_hook(file == STDOUT_FILENO ? stdout : stderr, "%.*s", static_cast<int>(text.size()),
                              text.data()) >= 0;
  while (!text.empty()) {
    const ssize_t written = write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(written);
  }
  return true;
}

void log_warning(std::string_view message) {
  if (flags.PrintWarnings) write_fully(STDERR_FILENO, fmt::format("{} warning: {}\n", kVmName, message));
}

std::string describe_failed_output(const LogOutputConfig& output, std::string_view reason) {
  return fmt::format("{}\nInitialization of output '{}' using options '{}' failed.", reason, output.name,
                     output.output_options.empty() ? "(null)" : output.output_options);
}

std::optional<LogFailure> start_log(const LogConfig& config) {
  log_outputs.clear();
  logged_topics = 0;
  for (const LogOutputConfig& wanted : config.outputs) {
    const uint32_t topics = topics_of(wanted, LogLevel::kInfo);
    if (topics == 0 && config.warnings.empty() && !wanted.is_file()) continue;
    std::string error;
    std::unique_ptr<LogOutput> output = LogOutput::open(wanted, config.async, error);
    if (!output) return LogFailure{wanted.option, describe_failed_output(wanted, error)};
    log_outputs.push_back(std::move(output));
    logged_topics |= topics;
  }
  if (!log_outputs.empty()) std::atexit(flush_log);
  for (const LogConfig::Warning& warning : config.warnings)
    log_line(LogLevel::kWarning, warning.topic, warning.message);
  return std::nullopt;
}

void log_configuration_error(std::string_view reason) {
  LogDecorations decorations(kDefaultLogDecorators);
  std::string text;
  for (std::string_view line : split_text(reason, '\n'))
    decorations.append_line(text, LogLevel::kError, LogTopic::kLogging, line);
  write_fully(STDOUT_FILENO, text);
}

void log_info(LogTopic topic, std::string_view message) { log_line(LogLevel::kInfo, topic, message); }

void hold_log() { is_log_held.store(true, std::memory_order_relaxed); }

void release_log() {
  is_log_held.store(false, std::memory_order_relaxed);
  for (const auto& output : log_outputs) output->deliver();
}

void flush_log() {
  for (const auto& output : log_outputs) output->flush();
}

}  // namespace weft
