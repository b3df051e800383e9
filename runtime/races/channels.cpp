#include "runtime/races/channels.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>

#include "runtime/loading/known.h"

namespace weft {
namespace {

struct ChannelMethod {
  std::string_view class_name, name_prefix;
  bool sends;
  // Otherwise the other end is not known, and all such methods share a word.
  bool has_peer = true;
};

// In sun.nio.ch. The first argument of those that have a peer is the FileDescriptor.
constexpr ChannelMethod kChannelMethods[] = {
    {"SocketDispatcher", "write", true},
    {"SocketDispatcher", "read", false},
    {"UnixFileDispatcherImpl", "write", true},
    {"UnixFileDispatcherImpl", "read", false},
    {"UnixDispatcher", "close0", true},
    {"UnixDispatcher", "preClose0", true},
    {"Net", "shutdown", true},
    {"Net", "connect0", true, false},
    {"Net", "accept", false, false},
    {"UnixDomainSockets", "connect0", true, false},
    {"UnixDomainSockets", "accept0", false, false},
    {"DatagramDispatcher", "write", true, false},
    {"DatagramDispatcher", "read", false, false},
    {"DatagramChannelImpl", "send0", true, false},
    {"DatagramChannelImpl", "receive0", false, false},
};

constinit KnownField<int32_t> descriptor_number("java/io/FileDescriptor", "fd");
constexpr size_t kChannelWords = 4096;
constinit Shared<Stamp> channel_words[kChannelWords], word_without_peer;

// The port of the receiving end, or the inode of a pipe or a file. Zero for a socket that has no ports.
uint64_t name_of_channel(int descriptor, bool sends) {
  sockaddr_storage address{};
  socklen_t length = sizeof address;
  if ((sends ? getpeername : getsockname)(descriptor, reinterpret_cast<sockaddr*>(&address), &length) == 0) {
    bool has_port = address.ss_family == AF_INET || address.ss_family == AF_INET6;
    static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
    return has_port ? ntohs(reinterpret_cast<sockaddr_in&>(address).sin_port) : 0;
  }
  struct stat status{};
  return errno == ENOTSOCK && fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

void synchronize_on_channel(Thread& self, RaceChecker& checker, bool sends) {
  constexpr std::string_view kPackage = "sun/nio/ch/";
  InterpretedFrame& frame = *self.last_frame.interpreted();
  std::string_view class_name = frame.method->holder->name->view();
  if (!class_name.starts_with(kPackage) || frame.method->holder->is_program) return;
  for (const ChannelMethod& method : kChannelMethods) {
    if (method.sends != sends || method.class_name != class_name.substr(kPackage.size()) ||
        !frame.method->name->view().starts_with(method.name_prefix))
      continue;
    Ref descriptor = method.has_peer ? from_slot<Ref>(*frame.locals()) : nullptr;
    Shared<Stamp>& word = descriptor
                              ? channel_words[name_of_channel(descriptor_number.get(descriptor), sends) % kChannelWords]
                              : word_without_peer;
    return checker.synchronize(sends ? jit::Observed::kRelease : jit::Observed::kAcquire, {nullptr, &word});
  }
}

}  // namespace

void release_before_sending(Thread& self, RaceChecker& checker) { synchronize_on_channel(self, checker, true); }

void acquire_after_receiving(Thread& self, RaceChecker& checker) { synchronize_on_channel(self, checker, false); }

}  // namespace weft
