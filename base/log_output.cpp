#include "base/log_output.h"

#include <fmt/core.h>

#include <utility>

namespace weft {

std::unique_ptr<LogOutput> LogOutput::open(const LogOutputConfig& config, std::optional<LogOverflow> async,
                                           std::string& error) {
  auto output = std::make_unique<LogOutput>(config, async.value_or(LogOverflow::kStall));
  {
    LogOutput& opened = *output;
    MutexLock lock(opened.file_mutex_);
    error = opened.file_.open(config);
  }
  if (!error.empty()) return nullptr;
  if (async || config.is_file()) output->start_writer();
  return output;
}

LogOutput::LogOutput(const LogOutputConfig& config, LogOverflow overflow)
    : config_(config), overflow_(overflow), decorations_(config.decorators) {}

LogOutput::~LogOutput() {
  {
    MutexLock lock(queue_mutex_);
    is_closing_ = true;
  }
  delivered_.notify_one();
  if (writer_) pthread_join(*writer_, nullptr);
  flush();
}

// If the kernel refuses a thread, deliver() writes.
void LogOutput::start_writer() {
  const auto run = [](void* argument) -> void* {
    pthread_setname_np(pthread_self(), "Log Writer");
    auto& output = *static_cast<LogOutput*>(argument);
    while (output.await_lines()) output.flush();
    return nullptr;
  };
  if (pthread_t thread{}; pthread_create(&thread, nullptr, run, this) == 0) writer_ = thread;
}

bool LogOutput::await_lines() {
  MutexLock lock(queue_mutex_);
  while (queued_.empty() && !is_closing_) delivered_.wait(queue_mutex_);
  return !is_closing_;
}

bool LogOutput::queue(LogLevel level, LogTopic topic, std::string_view message) {
  if (!config_.takes(topic, level)) return false;
  MutexLock lock(queue_mutex_);
  if (overflow_ == LogOverflow::kDrop && queued_.size() >= kQueueLimit) {
    dropped_++;
  } else {
    decorations_.append_line(queued_, level, topic, message);
  }
  return true;
}

void LogOutput::deliver() {
  size_t waiting = 0;
  {
    MutexLock lock(queue_mutex_);
    waiting = queued_.size();
  }
  if (waiting == 0) return;
  if (writer_ && (waiting < kQueueLimit || overflow_ == LogOverflow::kDrop)) {
    delivered_.notify_one();
  } else {
    flush();
  }
}

void LogOutput::flush() {
  MutexLock file_lock(file_mutex_);
  {
    MutexLock queue_lock(queue_mutex_);
    if (dropped_ > 0) {
      decorations_.append_line(queued_, LogLevel::kWarning, LogTopic::kLogging,
                               fmt::format("{:6} messages dropped due to async logging", std::exchange(dropped_, 0)));
    }
    in_flight_.swap(queued_);
  }
  if (!in_flight_.empty()) file_.write(in_flight_);
  in_flight_.clear();
}

}  // namespace weft
