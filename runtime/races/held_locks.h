// The locks of java.util.concurrent that a Java thread holds. Nothing here reaches a safepoint.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "memory_model/stamp.h"
#include "objects/class.h"
#include "sync/lock_word.h"
#include "threads/thread.h"

namespace weft {

class HeldLocks {
 public:
  uint32_t count() const { return count_; }

  // A read lock is known only by some object that stands for this thread's holding it.
  [[gnu::always_inline]] void note(Thread& self, Ref lock, bool is_for_reading, bool is_held) {
    int32_t hash = fast_identity_hash(lock);
    if (hash == 0) hash = assign_hash(self, lock);
    uint32_t place = 0;
    while (place < count_ && locks_[place].hash != hash) ++place;
    if (is_held && place == count_ && count_ < kMostLocks)
      locks_[count_++] = {lock->klass(), hash, is_for_reading, lock->klass()->is_program};
    else if (!is_held && place < count_)
      locks_[place] = locks_[--count_];
  }

  // With the monitors of `self`.
  std::vector<std::string> describe(Thread& self) const;

  // As one Java thread makes way for another on a platform thread.
  void change_thread(Ref previous, Ref next);

 private:
  static constexpr uint32_t kMostLocks = 16;
  struct Lock {
    const Class* klass;
    int32_t hash;
    bool is_for_reading, may_be_unloaded;
  };

  WEFT_KEEPS_REGISTERS static int32_t assign_hash(Thread& self, Ref lock);

  uint32_t count_ = 0;
  std::array<Lock, kMostLocks> locks_;
};

}  // namespace weft
