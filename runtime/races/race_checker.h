// Applies the actions of one platform thread, and of the virtual threads that it carries, to the shadows of variables.
// Nothing here reaches a safepoint.
#pragma once

#include <array>

#include "runtime/races/traces.h"
#include "runtime/races/variables.h"

namespace weft {

class RaceChecker {
 public:
  enum class Attention : uint8_t {
    kFull,
    kEdgesOnly,  // In a class initialiser, whose accesses precede every use of the class.
    kNone,       // In loading and linking, whose locks would order threads that have nothing to do with each other.
  };

  explicit RaceChecker(Thread& self) : self_(self) { use(nullptr); }

  // A Java thread has a clock while it runs. With none, its actions are ignored.
  ThreadClock* clock() const { return clock_; }
  void use(ThreadClock* clock);
  // For the current Java thread, which begins or goes on after that release.
  void take_clock(Stamp origin, bool has_rested);
  // Returns its last release.
  Stamp give_clock_back();

  bool checks_accesses() const { return clock_ && attention == Attention::kFull; }
  bool follows_edges() const { return clock_ && attention != Attention::kNone; }

  void check(const ShadowedVariable& variable, bool is_write, const AccessOrigin& origin);
  // Ignores a range that is not one of an array.
  void check_range(Ref array, int64_t first, int64_t count, bool is_write, const AccessOrigin& origin);
  // Any action but a read or a write. Only fences have no variable.
  void synchronize(jit::Observed action, const ShadowedVariable& variable, Ref operand = nullptr);
  // Whatever the attention.
  void release_into(Shared<Stamp>& word);

  Attention attention = Attention::kFull;

 private:
  void check_stamped(const ShadowedVariable& variable, bool is_write, const AccessOrigin& origin, uint32_t trace);
  void handle_race(const ShadowedVariable& variable, Conflict conflict, bool is_write, const AccessOrigin& origin,
                   uint32_t trace);
  void begin_epoch();

  Thread& self_;
  ThreadClock* clock_ = nullptr;
  TraceRecorder* recorder_ = nullptr;
  std::array<uint64_t, 251> settled_pairs_{};  // Of traces that have raced.
};

}  // namespace weft
