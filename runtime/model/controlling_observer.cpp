#include "runtime/model/controlling_observer.h"

#include <algorithm>

#include "runtime/model/frame_reader.h"
#include "runtime/support/exceptions.h"

namespace weft::model {
namespace {

int64_t time_out_of(int64_t amount, int64_t nanos_each = 1) {
  return std::clamp<int64_t>(amount, 0, kNoTimeOut / nanos_each) * nanos_each;
}

}  // namespace

bool ControllingObserver::may_wait_in_vain(Thread& self) { return is_called_by_application(self, "java/lang/Object"); }

bool ControllingObserver::may_park_in_vain(Thread& self) {
  return is_called_by_application(self, "java/util/concurrent/locks/LockSupport");
}

// A thread that took a notification returns normally, with any interrupt still pending (JLS 17.2.4).
Result<> ControllingObserver::wait_on(Thread& self, const Rooted& object, int64_t millis) {
  int64_t time_out = millis == 0 ? kNoTimeOut : time_out_of(millis, kNanosPerMilli);
  if (take_interrupt_status() || (!await_notification(object, time_out) && take_interrupt_status()))
    return throw_new(self, kInterruptedException);
  return {};
}

Slot ControllingObserver::provide(Thread& self, Service service, Slot* arguments, FunctionRef<Slot()> as_usual,
                                  FirstTime first) {
  auto object_at = [&](int index) { return from_slot<Ref>(arguments[-index]); };
  auto long_at = [&](int index) { return from_slot<int64_t>(arguments[-index]); };
  auto epoch_millis = [&] { return (first.epoch_nanos + read_time()) / kNanosPerMilli; };
  switch (service) {
    case Service::kWait:
    case Service::kNotify:
    case Service::kNotifyAll:
      if (!holds_monitor(object_at(0))) return as_usual();  // It throws.
      if (service == Service::kWait)
        static_cast<void>(wait_on(self, Rooted(self, object_at(0)), long_at(1)));
      else
        notify(object_at(0), service == Service::kNotifyAll);
      break;
    case Service::kHoldsLock: return object_at(0) && holds_monitor(object_at(0)) ? 1 : as_usual();
    case Service::kPark:
      if (from_slot<bool>(arguments[-1]))
        park(time_out_of(std::max<int64_t>(long_at(2), 0) - epoch_millis(), kNanosPerMilli));
      else
        park(long_at(2) == 0 ? kNoTimeOut : time_out_of(long_at(2)));
      break;
    case Service::kUnpark:
      if (object_at(1)) wake(Rooted(self, object_at(1)), false);
      break;
    case Service::kInterrupt: wake(Rooted(self, object_at(0)), true); break;
    case Service::kStart: static_cast<void>(start_child(Rooted(self, object_at(0)))); break;
    case Service::kSleep:
      sleep(time_out_of(long_at(0)));
      if (take_interrupt_status()) static_cast<void>(throw_message(self, kInterruptedException, "sleep interrupted"));
      break;
    case Service::kYield: yield(); break;
    case Service::kIdentityHash: return object_at(0) ? identity_hash_of(object_at(0), as_usual) : 0;
    case Service::kNanoTime: return to_slot(first.nano_time + read_time());
    case Service::kCurrentTimeMillis: return to_slot(epoch_millis());
    case Service::kNanoTimeAdjustment: return to_slot(first.epoch_nanos + read_time() - long_at(0) * kNanosPerSecond);
  }
  return 0;
}

}  // namespace weft::model
