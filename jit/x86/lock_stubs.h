// The common cases of locking that are too long to repeat at each site. They take the object in the scratch register,
// keep all others, and otherwise go on to a slow path as if that had been called.
#pragma once

#include "jit/x86/assembler.h"
#include "sync/lock_word.h"

namespace weft::jit {

inline constexpr size_t kLocksTop = offsetof(Thread, locks.top), kLocksEnd = offsetof(Thread, locks.end),
                        kLocksBias = offsetof(Thread, locks.bias);
inline constexpr size_t kLockWord = offsetof(Object, lock_word), kLockTopByte = kLockWord + 3;
inline constexpr uint32_t kHeldInTopByte = kHeldBit >> 24;
// Added to the object by an exit that has released the lock, but not popped it, and only then seen contention.
inline constexpr uintptr_t kAlreadyReleased = 1;

// The slow path of an exit. Gives 0 if the thread is not the owner.
Slot finish_monitor_exit(Thread& self, uintptr_t object);

class LockStubAssembler : protected Assembler {
 protected:
  // Fresh objects, and entering a thin lock again.
  Label quick_monitor_enter(Label slow_path);
  // Releases that need a fence but wake nobody.
  Label quick_monitor_exit(Label slow_path);

 private:
  Label begin_saving();
  void restore();
};

}  // namespace weft::jit
