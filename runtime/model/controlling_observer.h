// What the observers that control threads, for `weft litmus` and for `weft explore`, have in common: the meaning that
// Java gives to waiting, parking, sleeping and its clocks. They differ in who decides. The search tries every answer,
// so its monitors and permits are part of a state that it copies; the explorer draws one, and keeps them in place.
#pragma once

#include "base/clock.h"
#include "runtime/observation/observer.h"
#include "threads/handles.h"

namespace weft::model {

// A time-out is from 0 to this, which stands for none.
inline constexpr int64_t kNoTimeOut = int64_t{365} * 24 * 60 * 60 * kNanosPerSecond;

// What the clocks showed when time began to pass.
struct FirstTime {
  int64_t nano_time = 0, epoch_nanos = 0;
};

class ControllingObserver : public Observer {
 protected:
  // Does a service by way of the functions below.
  Slot provide(Thread& self, Service service, Slot* arguments, FunctionRef<Slot()> as_usual, FirstTime first);

  // Whether the wait or the park at hand may end for no reason. The library's own are all in loops, so that would
  // change nothing.
  static bool may_wait_in_vain(Thread& self);
  static bool may_park_in_vain(Thread& self);

  // All are safepoints, and no object is null.
  virtual bool holds_monitor(Ref object) = 0;
  // Gives the monitor up meanwhile. Returns whether the thread was notified.
  virtual bool await_notification(const Rooted& object, int64_t time_out) = 0;
  virtual void notify(Ref object, bool all) = 0;
  virtual void park(int64_t time_out) = 0;
  // Ends a park; with `interrupts`, also a wait or a sleep.
  virtual void wake(const Rooted& thread_object, bool interrupts) = 0;
  virtual bool take_interrupt_status() = 0;
  virtual Result<> start_child(const Rooted& thread_object) = 0;
  virtual void sleep(int64_t time_out) = 0;
  virtual void yield() = 0;
  virtual Slot identity_hash_of(Ref object, FunctionRef<Slot()> as_usual) = 0;
  // The nanoseconds that have passed.
  virtual int64_t read_time() = 0;

 private:
  Result<> wait_on(Thread& self, const Rooted& object, int64_t millis);
};

}  // namespace weft::model
