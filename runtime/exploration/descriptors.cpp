#include "runtime/exploration/descriptors.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <utility>

#include "runtime/loading/known.h"
#include "runtime/model/controlling_observer.h"

namespace weft::exploration {
namespace {

constexpr int64_t kWithoutTimeOut = -1;

constinit KnownField<int32_t> descriptor_number("java/io/FileDescriptor", "fd");
constinit KnownField<Ref> stream_descriptor("java/io/FileInputStream", "fd");

int number_of_descriptor(Ref descriptor) { return descriptor ? descriptor_number.get(descriptor) : -1; }

bool is_any_ready(std::vector<pollfd>& descriptors) { return poll(descriptors.data(), descriptors.size(), 0) != 0; }

// Nagle's algorithm would hold data back for real time, in which every virtual time-out passes.
void make_prompt(int socket) {
  const int on = 1, mode = fcntl(socket, F_GETFL);
  if (mode >= 0 && !(mode & O_NONBLOCK)) fcntl(socket, F_SETFL, mode | O_NONBLOCK);
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

// Both families of Internet address have it in the same place.
int port_of(int socket) {
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return address.sin6_family == AF_UNIX ? 0 : ntohs(address.sin6_port);
}

}  // namespace

void Descriptors::await(std::vector<pollfd> descriptors, int64_t millis, std::string_view what, Waiter wait) {
  // The call will throw for one that is closed.
  if (descriptors[0].fd < 0 || millis == 0 || is_any_ready(descriptors)) return;
  bool is_ready = false;
  auto is_over = [&, polled_at = scheduler_.system_calls()]() mutable {
    if (std::exchange(polled_at, scheduler_.system_calls()) != scheduler_.system_calls())
      is_ready = is_any_ready(descriptors);
    return is_ready;
  };
  auto describe = [&] { return "waits for " + std::string(what); };
  bool is_timed = millis > 0 && millis < model::kNoTimeOut / kNanosPerMilli;
  wait({Activity::kWaiting, is_over, describe, is_timed ? scheduler_.deadline_after(millis * kNanosPerMilli) : kNever,
        descriptors});
}

void Descriptors::prepare_call(DescriptorUse use, InterpretedFrame& frame, Waiter wait) {
  auto slot = [&](int index) -> Slot& { return frame.locals()[-index]; };
  auto int_at = [&](int index) { return from_slot<int32_t>(slot(index)); };
  auto descriptor_at = [&](int index) { return number_of_descriptor(from_slot<Ref>(slot(index))); };
  auto readable = [](int descriptor) { return pollfd{descriptor, POLLIN, 0}; };
  switch (use) {
    case DescriptorUse::kNone: return;
    case DescriptorUse::kReceiveDatagram: scheduler_.expect_outside_peers(); [[fallthrough]];
    case DescriptorUse::kTransfer: return make_prompt(descriptor_at(0));
    case DescriptorUse::kListen:
      own_ports_.insert(port_of(descriptor_at(0)));
      // Connecting does block, once the backlog is full.
      slot(1) = to_slot(SOMAXCONN);
      return;
    case DescriptorUse::kConnect:
    case DescriptorUse::kConnectLocally:
      if (!own_ports_.contains(use == DescriptorUse::kConnect ? int_at(3) : 0)) scheduler_.expect_outside_peers();
      return;
    case DescriptorUse::kMakePipe: slot(0) = 0; return;
    case DescriptorUse::kConfigure: slot(1) = 0; return;
    case DescriptorUse::kPoll:
      return await({{descriptor_at(0), static_cast<int16_t>(int_at(1)), 0}},
                   from_slot<int64_t>(std::exchange(slot(2), 0)), "a socket or a pipe", wait);
    case DescriptorUse::kEpoll:
      return await({readable(int_at(0))}, from_slot<int32_t>(std::exchange(slot(4), 0)), "any of its sockets", wait);
    case DescriptorUse::kWatch:
      return await({readable(int_at(0)), readable(int_at(1))}, kWithoutTimeOut, "a file to change", wait);
    case DescriptorUse::kReadStream: {
      auto wait_for_outside = [&](const Wait& input) {
        scheduler_.expect_outside_peers();
        wait(input);
      };
      return await({readable(number_of_descriptor(stream_descriptor.get(from_slot<Ref>(slot(0)))))}, kWithoutTimeOut,
                   "input", wait_for_outside);
    }
    case DescriptorUse::kStartProcess: return scheduler_.expect_outside_peers();
    case DescriptorUse::kAwaitProcess: {
      scheduler_.expect_outside_peers();
      auto process = static_cast<int>(syscall(SYS_pidfd_open, int_at(0), 0));
      await({readable(process)}, kWithoutTimeOut, "a process to end", wait);
      if (process >= 0) close(process);
    }
  }
}

}  // namespace weft::exploration
