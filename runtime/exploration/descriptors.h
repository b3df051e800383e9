// Keeps the library's native methods from blocking on a descriptor, which would stop every thread of the run.
//
// Its sockets and pipes are never in blocking mode. It copes with that, since it serves virtual threads in the same
// way, by polling until it can go on. So only a few methods still wait, and the scheduler does that in their place.
#pragma once

#include <poll.h>

#include <set>
#include <string_view>
#include <vector>

#include "objects/frame.h"
#include "runtime/exploration/scheduler.h"

namespace weft::exploration {

// Each stands for the methods that native_calls.cpp lists with it, whose arguments it knows.
enum class DescriptorUse : uint8_t {
  kNone,
  kTransfer,
  kReceiveDatagram,
  kListen,
  kConnect,
  kConnectLocally,
  kMakePipe,
  kConfigure,
  kPoll,
  kEpoll,
  kReadStream,
  kWatch,
  kStartProcess,
  kAwaitProcess,
};

class Descriptors {
 public:
  // Returns when a descriptor is ready, or the time-out has passed. A safepoint.
  using Waiter = FunctionRef<void(const Wait& wait)>;

  explicit Descriptors(Scheduler& scheduler) : scheduler_(scheduler) {}

  // Waits for as long as the call in `frame` would, and changes its arguments so that it does not.
  void prepare_call(DescriptorUse use, InterpretedFrame& frame, Waiter wait);

 private:
  void await(std::vector<pollfd> descriptors, int64_t millis, std::string_view what, Waiter wait);

  Scheduler& scheduler_;
  std::set<int> own_ports_;  // At which this process listens; 0 for any Unix-domain socket.
};

}  // namespace weft::exploration
