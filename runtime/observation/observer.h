// The one seam for nondeterminism: all that a Java thread does that involves shared memory, another thread or the time.
//
// Under -XX:+ObserveActions or -XX:+DetectRaces the interpreter's handlers, and the library methods that matter, are
// replaced at start-up by ones that go through Thread::observer if the thread has one. Otherwise none is reached.
//
// A hook stands in for the action, and this class does just that action. So a tool that watches does its work and calls
// the base; one that controls calls it when it likes, or never. Every hook is a safepoint, with the newest frame saved.
// An observer that only watches leaves the compiler on, and virtual threads free to unmount. It is told of monitors
// after they are entered, and of what compiled code does as jit/observed_site.h says; it sees no branch, allocation or
// call. What JNI and the VM itself read and write does not pass here.
#pragma once

#include "base/function_ref.h"
#include "memory_model/access_mode.h"
#include "memory_model/atomic_update.h"
#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// As in gc/access.h: a static field is in its class's mirror, and with a null object the offset is an address.
struct Access {
  Ref object;
  size_t offset;
  BasicType type;
  AccessMode mode = AccessMode::kPlain;  // For an update, that of its load.
  const Field* field = nullptr;          // If an instruction names it.
};

// Empty if there is no source, as for a fill.
struct MemoryRange {
  Ref object = nullptr;
  size_t offset = 0, bytes = 0;
};

// Native methods, with the arguments that they have in the library.
enum class Service : uint8_t {
  kWait,                // Object.wait0(long millis)
  kNotify,              // Object.notify()
  kNotifyAll,           // Object.notifyAll()
  kHoldsLock,           // static Thread.holdsLock(Object)
  kPark,                // Unsafe.park(boolean isAbsolute, long time)
  kUnpark,              // Unsafe.unpark(Object thread)
  kStart,               // Thread.start0(). Joining is Object.wait and the volatile Thread.eetop.
  kInterrupt,           // Thread.interrupt0(), after the store to the volatile Thread.interrupted
  kSleep,               // static Thread.sleepNanos0(long)
  kYield,               // static Thread.yield0()
  kIdentityHash,        // Object.hashCode() and static System.identityHashCode(Object)
  kNanoTime,            // static System.nanoTime()
  kCurrentTimeMillis,   // static System.currentTimeMillis()
  kNanoTimeAdjustment,  // static VM.getNanoTimeAdjustment(long seconds)
};

class Observer {
 public:
  constexpr explicit Observer(bool is_passive = false) : only_watches(is_passive) {}
  virtual ~Observer() = default;

  const bool only_watches;
  // While this is false, plain loads and the ends of constructors may bypass the hooks.
  bool wants_plain_loads = true;

  virtual Slot load(Thread& self, const Access& access);
  virtual void store(Thread& self, const Access& access, Slot value);
  // A reference in `update` is its address. Returns what the library's method does.
  virtual Slot update(Thread& self, const Access& access, AccessMode store_mode, const AtomicUpdate& update);
  virtual void fence(Thread& self, Fence fence);
  // For arraycopy, clone and Unsafe's copies and fills. If false, each element goes through load() and store().
  // No safepoint.
  virtual bool allows_bulk_access(Thread& /*self*/, const MemoryRange& /*from*/, const MemoryRange& /*to*/) {
    return true;
  }

  // Also for synchronized methods and JNI. One that controls may unmount a virtual thread, by freeze_to_enter() here or
  // freeze_to_wait() in serve(). It is then asked at once, and at each mount, whether the thread has the monitor.
  virtual bool enter_or_queue(Thread& /*self*/) { return false; }
  virtual void enter_monitor(Thread& self, Ref object);
  [[nodiscard]] virtual bool exit_monitor(Thread& self, Ref object);
  // Argument slot i is arguments[-i], and is a root.
  virtual Slot serve(Thread& /*self*/, Service /*service*/, Slot* /*arguments*/, FunctionRef<Slot()> as_usual) {
    return as_usual();
  }

  // The VM is about to block on a lock of its own, such as that of a class's initialisation, until `is_free`.
  virtual void before_blocking(Thread& /*self*/, FunctionRef<bool()> /*is_free*/) {}
  // The newest frame's method is about to be called through JNI.
  virtual void before_native_call(Thread& /*self*/) {}

  // The rest only report.

  // By an instruction, clone, Array.newInstance or Unsafe.allocateInstance. No safepoint.
  virtual void on_allocation(Thread& /*self*/, Ref /*object*/) {}
  // A constructor of a class with final instance fields returns (JLS 17.5.1).
  virtual void on_freeze(Thread& /*self*/, Ref /*object*/) {}
  virtual void on_backward_branch(Thread& /*self*/) {}
  // The VM calls Java: a thread's run(), a loader, a bootstrap method, a class initialiser or a JNI call. No safepoint,
  // except before a class initialiser.
  virtual void on_upcall(Thread& /*self*/, const Method& /*method*/) {}
  virtual void on_upcall_return(Thread& /*self*/, const Method& /*method*/) {}
  // After Thread.exit(), and before the thread is no longer alive.
  virtual void on_thread_end(Thread& /*self*/) {}

  // These are for one that only watches. No safepoint.

  virtual void on_monitor_entered(Thread& /*self*/, Ref /*object*/) {}
  // After deoptimisation or thawing. It may have entered a monitor meanwhile.
  virtual void on_resumption(Thread& /*self*/) {}
  // A virtual thread has been mounted or unmounted.
  virtual void on_new_current_thread(Thread& /*self*/, Ref /*previous*/) {}
  // A JNI method has returned or thrown, and its frame is still the newest.
  virtual void after_native_call(Thread& /*self*/) {}
};

// A value as AtomicUpdate holds it, and back.
uint64_t bits_of(Slot value, BasicType type);
Slot slot_of(uint64_t bits, BasicType type);

// These put the seam in place. The first runs before any Java code, the second for each new class of the boot loader.
void observe_instructions(bool only_watches);
void observe_methods(Class& klass);

inline bool is_controlled(const Thread& self) { return self.observer && !self.observer->only_watches; }

// Of the newest one that the thread holds.
inline void report_monitor_entry(Thread& self) {
  if (self.observer) self.observer->on_monitor_entered(self, LockStack::object_of(self.locks.top[-1]));
}

// Reports a new array, and the `dimensions` - 1 levels of new arrays below it. No safepoint.
void report_new_arrays(Thread& self, Ref array, int dimensions);

}  // namespace weft
