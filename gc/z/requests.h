// The collections that threads have asked for. A request is met by any collection of at least that effort that begins
// after it. Thread-safe; no safepoint.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "base/mutex.h"

namespace weft::z {

enum class Effort : uint8_t {
  kMinor,
  kMajor,
  kFull,    // Promotes everything first, so that no young object keeps an old one alive, and compacts well.
  kUtmost,  // Also clears soft references.
};

struct Request {
  Effort effort;
  std::string_view cause;  // A literal.
};

class Requests {
 public:
  struct Ticket {
    Effort effort;
    uint64_t begun_before;
  };

  Ticket add(Request request) {
    MutexLock lock(mutex_);
    Level& level = at(request.effort);
    ++level.waiting;
    level.cause = request.cause;
    return {request.effort, begun_};
  }
  // For one that is no longer needed.
  void withdraw(Ticket ticket) {
    MutexLock lock(mutex_);
    if (Level& level = at(ticket.effort); level.begun <= ticket.begun_before) --level.waiting;
  }
  bool is_met(Ticket ticket) {
    MutexLock lock(mutex_);
    return at(ticket.effort).ended > ticket.begun_before;
  }

  // The greatest that is waiting, up to `most`.
  std::optional<Request> greatest(Effort most = Effort::kUtmost) {
    MutexLock lock(mutex_);
    for (auto index = static_cast<int>(most); index >= 0; --index) {
      if (levels_[index].waiting > 0) return Request{static_cast<Effort>(index), levels_[index].cause};
    }
    return std::nullopt;
  }
  // Returns the collection's number, which counts from zero.
  uint64_t begin(Effort effort) {
    MutexLock lock(mutex_);
    ++begun_;
    for (Level* level = levels_.data(); level <= &at(effort); ++level) level->waiting = 0, level->begun = begun_;
    return begun_ - 1;
  }
  // The collection has done all that `effort` asks. A minor one may run within a major one.
  void end(Effort effort, uint64_t number) {
    MutexLock lock(mutex_);
    for (Level* level = levels_.data(); level <= &at(effort); ++level)
      level->ended = std::max(level->ended, number + 1);
  }

 private:
  struct Level {
    size_t waiting = 0;
    std::string_view cause;
    uint64_t begun = 0, ended = 0;  // The latest collection of at least this effort, counting from one.
  };

  Level& at(Effort effort) REQUIRES(mutex_) { return levels_[static_cast<size_t>(effort)]; }

  Mutex mutex_;
  std::array<Level, static_cast<size_t>(Effort::kUtmost) + 1> levels_ GUARDED_BY(mutex_);
  uint64_t begun_ GUARDED_BY(mutex_) = 0;
};

}  // namespace weft::z
