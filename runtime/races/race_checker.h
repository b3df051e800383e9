// Applies the actions of one platform thread, and of the virtual threads that it carries, to the shadows of variables.
// Nothing here reaches a safepoint.
//
// What is in this header is inlined into the handlers of compiled code.
#pragma once

#include <array>

#include "runtime/observation/observer.h"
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

  // If this returns false, the access still needs check(). It calls nothing.
  [[gnu::always_inline]] bool try_check(AccessHistory& history, uint8_t mask, bool is_write, AccessOrigin origin) {
    return !checks(is_write) || weft::try_check(*clock_, history, mask, is_write, [&]() __attribute__((always_inline)) {
      return recorder_->try_number_for(self_, origin, locks);
    });
  }
  void check(const ShadowedVariable& variable, bool is_write, const AccessOrigin& origin);
  // Ignores a range that is not one of an array.
  void check_range(Ref array, int64_t first, int64_t count, bool is_write, const AccessOrigin& origin);

  // Any action but a read or a write. Only fences have no variable.
  [[gnu::always_inline]] void synchronize(jit::Observed action, ShadowedVariable variable, Slot operand = 0) {
    using enum jit::Observed;
    if (!follows_edges() || (is_finishing && is_of_scheduler(variable.object))) return;
    // The loads pair with the exchanges in ThreadClock.
    switch (action) {
      case kBeginOptimism:
      case kEndOptimism: is_optimistic_ = action == kBeginOptimism; [[fallthrough]];
      case kClassUse:
      case kAcquire: return clock_->acquire(variable.releases().load_acquire());
      case kUpdate: clock_->update(variable.releases()); return begin_epoch();
      case kRelease: return release_into(variable.releases());
      case kOpaqueLoad: return clock_->load_opaque(variable.releases().load_acquire());
      case kOpaqueStore:
        if (Ref stored = from_slot<Ref>(operand); stored && stored->klass()->is_checked) publish_finals(stored);
        return clock_->store_opaque(variable.releases());
      case kAcquireFence: return clock_->acquire_fence();
      case kFullFence: clock_->acquire_fence(); [[fallthrough]];
      case kReleaseFence: clock_->release_fence(); return begin_epoch();
      case kNewOwner:
      case kNewReader: return locks.note(self_, variable.object, action == kNewReader, operand != 0);
      case kRead:
      case kWrite: fatal("a plain access does not synchronise");
    }
  }

  // Whatever the attention.
  [[gnu::always_inline]] void release_into(Shared<Stamp>& word) {
    if (!clock_) return;
    clock_->release_into(word);
    begin_epoch();
  }

  Attention attention = Attention::kFull;
  // A carrier has kept the clock of a virtual thread that has ended, and goes back to its pool.
  bool is_finishing = false;
  HeldLocks locks;

 private:
  bool checks(bool is_write) const { return checks_accesses() && (is_write || !is_optimistic_); }
  void check_fully(const ShadowedVariable& variable, bool is_write, const AccessOrigin& origin, uint32_t trace);
  [[gnu::always_inline]] void begin_epoch() {
    self_.watch.epoch = clock_->epoch();
    if (clock_->is_spent()) [[unlikely]]
      replace_clock();
  }

  void handle_race(const ShadowedVariable& variable, bool is_write, const AccessOrigin& origin, uint32_t trace,
                   Conflict conflict);
  WEFT_KEEPS_REGISTERS void replace_clock();
  WEFT_KEEPS_REGISTERS void publish_finals(Ref object);
  WEFT_KEEPS_REGISTERS static bool is_of_scheduler(Ref object);
  void follow_racing_read(const ShadowedVariable& variable, Stamp write);
  uint64_t& memo_for(uint64_t hash) { return settled_[hash % settled_.size()]; }

  Thread& self_;
  ThreadClock* clock_ = nullptr;
  TraceRecorder* recorder_ = nullptr;
  bool is_optimistic_ = false;
  std::array<uint64_t, 512> settled_{};  // Hashes of races that need no second look.
};

// What Thread::observer is under -XX:+DetectRaces, if anything.
struct CheckingObserver : Observer {
  explicit CheckingObserver(Thread& self) : Observer(true), checker(self) {}

  RaceChecker checker;
};

}  // namespace weft
