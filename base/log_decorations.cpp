#include "base/log_decorations.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/clock.h"
#include "base/text.h"

namespace weft {
namespace {

const int64_t kLoadTime = monotonic_nanos();

std::string host_name() {
  char name[HOST_NAME_MAX + 1] = {};
  gethostname(name, HOST_NAME_MAX);
  return name;
}

std::tm calendar_time(int64_t nanos, bool in_utc) {
  const time_t seconds = nanos / kNanosPerSecond;
  std::tm calendar{};
  (in_utc ? gmtime_r : localtime_r)(&seconds, &calendar);
  return calendar;
}

std::string format_calendar(const std::tm& calendar, const char* format) {
  char text[32];
  return {text, std::strftime(text, sizeof text, format, &calendar)};
}

std::string iso_8601_time(int64_t nanos, bool in_utc) {
  const std::tm calendar = calendar_time(nanos, in_utc);
  return fmt::format("{}.{:03}{}", format_calendar(calendar, "%FT%T"), nanos / kNanosPerMilli % 1000,
                     format_calendar(calendar, "%z"));
}

struct LineStamp {
  std::string describe(LogDecorator decorator) const {
    const int64_t uptime_millis = (monotonic - kLoadTime) / kNanosPerMilli;
    switch (decorator) {
      case LogDecorator::kTime: return iso_8601_time(epoch, false);
      case LogDecorator::kUtcTime: return iso_8601_time(epoch, true);
      case LogDecorator::kUptime: return fmt::format("{}.{:03}s", uptime_millis / 1000, uptime_millis % 1000);
      case LogDecorator::kTimeMillis: return fmt::format("{}ms", epoch / kNanosPerMilli);
      case LogDecorator::kUptimeMillis: return fmt::format("{}ms", uptime_millis);
      case LogDecorator::kTimeNanos: return fmt::format("{}ns", monotonic);
      case LogDecorator::kUptimeNanos: return fmt::format("{}ns", monotonic - kLoadTime);
      case LogDecorator::kHostname: return host_name();
      case LogDecorator::kPid: return std::to_string(getpid());
      case LogDecorator::kTid: return std::to_string(gettid());
      case LogDecorator::kLevel: return std::string(kLogLevelNames[static_cast<size_t>(level)]);
      case LogDecorator::kTags: return std::string(kLogTopicTags[static_cast<size_t>(topic)]);
    }
    __builtin_unreachable();
  }

  LogLevel level;
  LogTopic topic;
  int64_t monotonic = monotonic_nanos();
  int64_t epoch = epoch_nanos();
};

}  // namespace

int64_t log_start_nanos() { return kLoadTime; }

LogDecorations::LogDecorations(uint32_t decorators) : decorators_(decorators) {
  // Or else the first pause would read the time zone's file.
  if (decorators & (bit_of(LogDecorator::kTime) | bit_of(LogDecorator::kUtcTime))) tzset();
}

void LogDecorations::append_line(std::string& text, LogLevel level, LogTopic topic, std::string_view message) {
  const LineStamp stamp{level, topic};
  for (size_t i = 0; i < kLogDecoratorCount; i++) {
    const auto decorator = static_cast<LogDecorator>(i);
    if (!(decorators_ & bit_of(decorator))) continue;
    const std::string decoration = stamp.describe(decorator);
    widths_[i] = std::max(widths_[i], decoration.size());
    text.append("[").append(decoration).append(widths_[i] - decoration.size(), ' ').append("]");
  }
  if (decorators_ != 0) text += ' ';
  text.append(message).append("\n");
}

std::string expand_log_file_name(std::string_view pattern) {
  std::string name;
  while (!pattern.empty()) {
    if (consume_prefix(pattern, "%p")) {
      name += std::to_string(getpid());
    } else if (consume_prefix(pattern, "%t")) {
      name += format_calendar(calendar_time(epoch_nanos() - (monotonic_nanos() - kLoadTime), false), "%F_%H-%M-%S");
    } else if (consume_prefix(pattern, "%hn")) {
      name += host_name();
    } else {
      name += pattern.front();
      pattern.remove_prefix(1);
    }
  }
  return name;
}

}  // namespace weft
