#include "runtime/exploration/native_calls.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "objects/class.h"
#include "runtime/model/frame_reader.h"

namespace weft::exploration {
namespace {

using enum NativeCall::Kind;
using Use = DescriptorUse;

constexpr NativeCall kReading{kInput, "files or standard input"}, kWriting{kEffect, "files that it changes"};
constexpr NativeCall kNetwork{kEffect, "sockets and pipes"}, kProcesses{kEffect, "other processes"};
constexpr NativeCall kProcessStates{kInput, "the ids and states of processes"};
constexpr NativeCall kNativeCode{kEffect, "native code"}, kHeapUse{kInput, "how much memory is in use"};

constexpr NativeCall with_use(NativeCall call, Use use) { return {call.kind, call.subject, use}; }

// By the start of class.method(. The first that matches counts.
constexpr struct {
  std::string_view prefix;
  NativeCall call;
} kNativeCalls[] = {
    {"java/lang/Shutdown.halt0", {kHalt}},
    {"java/lang/Runtime.gc(", {kCollect}},
    {"java/lang/Runtime.freeMemory", kHeapUse},
    {"java/lang/Runtime.totalMemory", kHeapUse},
    {"java/lang/invoke/MethodHandle.linkToNative", kNativeCode},
    {"java/lang/ref/Reference.waitForReferencePendingList", {kAwaitCollector}},
    {"java/lang/VirtualThread.takeVirtualThreadListToUnblock", {kAwaitUnblock}},
    {"java/io/RandomAccessFile.open0", {kOpen}},
    {"sun/nio/fs/UnixNativeDispatcher.open0", {kOpen}},
    {"java/io/FileInputStream.open0", kReading},
    {"java/io/FileInputStream.read", with_use(kReading, Use::kReadStream)},
    {"java/io/UnixFileSystem.list", kReading},
    {"sun/nio/fs/UnixNativeDispatcher.readdir", kReading},
    {"java/io/FileOutputStream.open0", kWriting},
    {"java/io/UnixFileSystem.create", kWriting},
    {"java/io/UnixFileSystem.delete", kWriting},
    {"java/io/UnixFileSystem.rename", kWriting},
    {"sun/nio/fs/UnixNativeDispatcher.mkdir", kWriting},
    {"sun/nio/fs/UnixNativeDispatcher.rename", kWriting},
    {"sun/nio/fs/UnixNativeDispatcher.rmdir", kWriting},
    {"sun/nio/fs/UnixNativeDispatcher.unlink", kWriting},
    {"sun/nio/fs/LinuxWatchService.poll(", with_use(kWriting, Use::kWatch)},
    {"sun/nio/fs/LinuxWatchService.", kWriting},
    {"sun/nio/ch/SocketDispatcher.", with_use(kNetwork, Use::kTransfer)},
    {"sun/nio/ch/DatagramDispatcher.", with_use(kNetwork, Use::kTransfer)},
    {"sun/nio/ch/DatagramChannelImpl.receive0", with_use(kNetwork, Use::kReceiveDatagram)},
    {"sun/nio/ch/Net.accept", with_use(kNetwork, Use::kTransfer)},
    {"sun/nio/ch/Net.listen", with_use(kNetwork, Use::kListen)},
    {"sun/nio/ch/Net.connect0", with_use(kNetwork, Use::kConnect)},
    {"sun/nio/ch/Net.poll(", with_use(kNetwork, Use::kPoll)},
    {"sun/nio/ch/Net.", kNetwork},
    {"sun/nio/ch/EPoll.wait", with_use(kNetwork, Use::kEpoll)},
    {"sun/nio/ch/EPoll.", kNetwork},
    {"sun/nio/ch/IOUtil.makePipe", with_use(kNetwork, Use::kMakePipe)},
    {"sun/nio/ch/IOUtil.configureBlocking", with_use(kNetwork, Use::kConfigure)},
    {"sun/nio/ch/UnixDomainSockets.accept0", with_use(kNetwork, Use::kTransfer)},
    {"sun/nio/ch/UnixDomainSockets.connect0", with_use(kNetwork, Use::kConnectLocally)},
    {"sun/nio/ch/UnixDomainSockets.", kNetwork},
    {"java/net/Inet4AddressImpl.", kNetwork},
    {"java/net/Inet6AddressImpl.", kNetwork},
    {"java/net/NetworkInterface.", kNetwork},
    {"java/lang/ProcessImpl.fork", with_use(kProcesses, Use::kStartProcess)},
    {"java/lang/ProcessHandleImpl.waitForProcessExit0", with_use(kProcessStates, Use::kAwaitProcess)},
    {"java/lang/ProcessHandleImpl", kProcessStates},
    {"java/lang/ProcessEnvironment.", {kInput, "environment variables"}},
    {"sun/management/", {kInput, "the management beans"}},
    {"com/sun/management/", {kInput, "the management beans"}},
};

}  // namespace

NativeCall classify_native_method(const Method& method) {
  if (!model::is_library_method(method)) return kNativeCode;
  std::string name = fmt::format("{}.{}(", method.holder->name->view(), method.name->view());
  for (const auto& [prefix, call] : kNativeCalls) {
    if (name.starts_with(prefix)) return call;
  }
  return {};
}

// Both methods have their flags in slot 2, and RandomAccessFile's are 1 for reading and 2 for writing too.
NativeCall classify_open(InterpretedFrame& frame) {
  int32_t writing = frame.method->is_static() ? O_WRONLY | O_RDWR : 2;
  return from_slot<int32_t>(frame.locals()[-2]) & writing ? kWriting : kReading;
}

}  // namespace weft::exploration
