// The end of the VM. Daemon threads are stopped for good before exit() runs any destructor under them.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <semaphore>

#include "base/log.h"
#include "gc/pause_log.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/entry.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/vm.h"
#include "runtime/loading/known.h"
#include "runtime/threading/java_thread.h"
#include "runtime/tools/tool_files.h"
#include "threads/handshake.h"

namespace weft {
namespace {

constinit KnownMethod run_shutdown_hooks("java/lang/Shutdown", "shutdown", "()V");

std::binary_semaphore last_safepoint_asked(0), last_safepoint_reached(0);

void finish_log() {
  log_heap_at_exit();
  flush_log();
}

// The thread that destroys the VM goes on, so another has to hold the safepoint.
void hold_last_safepoint(Thread& self) {
  {
    SafeRegion safe(self);
    last_safepoint_asked.acquire();
  }
  at_safepoint(self, "Exit", [] {
    finish_log();
    last_safepoint_reached.release();
    for (;;) pause();
  });
}

// Exit handlers run with the world stopped, on the thread that has stopped it, so they must not find a JNIEnv.
[[noreturn]] void exit_process(int status) {
  mark_vm_destroyed();
  remove_tool_files();
  if (arguments().exit_hook) arguments().exit_hook(status);
  std::exit(status);
}

}  // namespace

void destroy_vm(Thread& self) {
  // One that an embedding program has left would count as thrown by the hooks' first call.
  self.pending_exception = nullptr;
  wait_for_other_threads(self);
  Result<Method*> shutdown = run_shutdown_hooks.get(self);
  if (!shutdown.ok() || !call(self, *shutdown.value()).ok()) self.pending_exception = nullptr;
  bool can_stop_daemons = start_vm_thread("VM Exit", false, hold_last_safepoint);
  detach_native_thread(self);
  remove_tool_files();
  if (!can_stop_daemons) return;
  last_safepoint_asked.release();
  last_safepoint_reached.acquire();
}

void exit_vm(int status) {
  if (Thread* self = Thread::current()) {
    at_safepoint(*self, "Halt", [&] {
      finish_log();
      exit_process(status);
    });
  }
  exit_process(status);
}

// A notice for recorders and profilers, of which there are none.
JVM_EXPORT void JVM_BeforeHalt() {}

JVM_EXPORT void JVM_Halt(jint status) {
  ScopedVmEntry entry(*Thread::current());
  exit_vm(status);
}

}  // namespace weft
