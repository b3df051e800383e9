// The fields of java.lang.Thread that the VM uses. Nothing here reaches a safepoint.
#pragma once

#include "runtime/loading/known.h"
#include "sync/thread_sync.h"

namespace weft {

// Thread.FieldHolder.threadStatus, in the bits of JVMTI's thread states.
enum class ThreadStatus : int32_t {
  kNew = 0,
  kTerminated = 0x2,
  kRunnable = 0x5,
  kSleeping = 0xe1,
  kWaiting = 0x191,
  kTimedWaiting = 0x1a1,
  kParked = 0x291,
  kTimedParked = 0x2a1,
  kBlocked = 0x401,
};

ThreadStatus status_for(Activity activity);

inline constinit KnownClass thread_class("java/lang/Thread");

// Holds a Ref, so it is stale after a safepoint.
class ThreadObject {
 public:
  explicit ThreadObject(Ref object) : object_(object) {}

  // Null unless the thread is alive. It may end at any moment, which leaves its parkers safe to use.
  ThreadSync* sync() const;
  void set_sync(ThreadSync* sync) const;
  // The same, for the `find_target` of a handshake, during which the thread cannot detach.
  Thread* native_thread() const;

  // False while an attaching thread has yet to run the constructor. The rest need it to be true.
  bool is_constructed() const;
  int64_t id() const;
  Ref name() const;
  Ref park_blocker() const;
  bool is_virtual() const;
  bool is_daemon() const;
  void set_daemon(bool daemon) const;
  int32_t priority() const;
  size_t stack_size() const;  // 0 for the default.
  ThreadStatus status() const;
  void set_status(ThreadStatus status) const;

 private:
  Ref holder() const;

  Ref object_;
};

// The interrupt status is kept only in Thread.interrupted, so there is no copy to go stale.
bool is_interrupted(Thread& self);
// Clears it too.
bool take_interrupt(Thread& self);

// For errors that can strike while the library restores the scoped values of an outer call. It will look for them on
// the stack when it next needs them.
void forget_scoped_values(Thread& self);

}  // namespace weft
