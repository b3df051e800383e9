// What a search needs of the program that it searches. Given the same results, a thread must take the same actions.
#pragma once

#include <span>
#include <string>

#include "memory_model/action.h"

namespace weft::model {

enum class Ending : uint8_t { kCompleted, kThrew, kDeadlock, kEndless, kUnknown };

struct Conclusion {
  auto operator<=>(const Conclusion&) const = default;

  Ending ending;
  std::string text;  // The outcome; or who threw what; or why the ending is unknown.
};

// A thread as it stands before an action.
struct Snapshot {
  uint64_t fingerprint;  // Equal for two that will act alike from here on.
  uint32_t position;     // For Program::position_text().
  uint32_t remark;       // For Program::remark_text(): what kThrow threw, or why it is kGiveUp.
};

struct FinalValue {
  Location location;
  Value value;
};

class Program {
 public:
  virtual ~Program() = default;

  // These threads are there from the start.
  virtual ThreadId actor_count() const = 0;
  // Drops the current run and begins another, which stops with every actor before its first action.
  virtual void restart() = 0;
  virtual const Action& pending_action(ThreadId thread) const = 0;
  virtual Snapshot snapshot(ThreadId thread) = 0;
  // Gives the pending action its result, and runs the thread up to its next one; a thread that it starts too.
  virtual void advance(ThreadId thread, Value result) = 0;
  // Ends a run whose actors have all ended.
  virtual Conclusion conclude(std::span<const FinalValue> memory) = 0;
  // Whether conclude() has been seen to depend on the location's final value.
  virtual bool is_judged(Location /*location*/) const { return true; }
  // True, once, if the program has found that what it took for private is an action. All earlier runs are then void.
  virtual bool take_revision() { return false; }
  // Why a thread that seems stuck may not be, or null.
  virtual const char* doubt_about_progress() const { return nullptr; }

  virtual std::string thread_name(ThreadId thread) const = 0;
  virtual std::string location_name(Location location) const = 0;
  virtual std::string value_text(Location location, Value value) const = 0;
  virtual std::string position_text(uint32_t position) const = 0;
  virtual std::string remark_text(uint32_t remark) const = 0;
};

}  // namespace weft::model
