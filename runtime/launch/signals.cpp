// A handler only counts its signal and posts a semaphore. The dispatcher thread does the rest in Java.
#include "runtime/launch/signals.h"

#include <semaphore.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/flags.h"
#include "base/log.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/entry.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/crash_report.h"
#include "runtime/loading/known.h"
#include "runtime/support/exceptions.h"
#include "runtime/threading/java_thread.h"
#include "runtime/threading/thread_dump.h"
#include "runtime/tools/attach_listener.h"
#include "runtime/tools/perf_counters.h"

namespace weft {

namespace {

using SignalHandler = void (*)(int);

// How jdk.internal.misc.Signal names a handler written in Java.
constexpr intptr_t kJavaSignalHandler = 2;

constinit KnownMethod signal_dispatch("jdk/internal/misc/Signal", "dispatch", "(I)V");

sem_t signal_arrived;
// Relaxed: the semaphore orders each increment before the dispatcher's next look.
std::atomic<uint32_t> pending_signals[NSIG];

void queue_signal(int number) {
  const int saved_errno = errno;
  pending_signals[number].fetch_add(1, std::memory_order_relaxed);
  sem_post(&signal_arrived);
  errno = saved_errno;
}

// Unlike SIG_IGN, a handler is not inherited by child processes.
void discard_signal(int) {}

SignalHandler current_signal_handler(int number) {
  struct sigaction current{};
  sigaction(number, nullptr, &current);
  return current.sa_handler;
}

// Returns the previous handler, or SIG_ERR.
SignalHandler replace_signal_handler(int number, SignalHandler handler) {
  struct sigaction action{}, previous{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  return sigaction(number, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

bool is_shutdown_signal(int number) { return number == SIGHUP || number == SIGINT || number == SIGTERM; }

Result<> dispatch_signal(Thread& self, int number) {
  if (number != SIGQUIT) return call(self, *TRY(signal_dispatch.get(self)), int32_t{number});
  if (!answer_attach_signal(self)) print_thread_dump(self);
  return {};
}

// False if the deadline, on the monotonic clock, came first.
bool await_signal(Thread& self, std::optional<int64_t> deadline) {
  SafeRegion safe(self);
  if (!deadline) return sem_wait(&signal_arrived) == 0 || errno == EINTR;
  const timespec time{*deadline / kNanosPerSecond, *deadline % kNanosPerSecond};
  return sem_clockwait(&signal_arrived, CLOCK_MONOTONIC, &time) == 0 || errno == EINTR;
}

void dispatch_signals(Thread& self) {
  // The parent process may have left these blocked.
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&wanted, number);
  if (!flags.ReduceSignalUsage) pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);

  // As this thread waits anyway, the counters of a program that ends sooner cost nothing.
  std::optional<int64_t> counters_due = log_start_nanos() + kPerfSamplingNanos;
  while (true) {
    if (!await_signal(self, counters_due)) {
      counters_due.reset();
      publish_perf_counters(self);
    }
    for (int number = 1; number < NSIG; number++) {
      for (uint32_t count = pending_signals[number].exchange(0, std::memory_order_relaxed); count > 0; count--) {
        if (dispatch_signal(self, number).ok()) continue;
        log_warning(fmt::format("Exception {} occurred dispatching signal {} to its handler",
                                take_exception(self)->klass()->external_name(), number));
      }
    }
  }
}

}  // namespace

void install_signal_handlers() {
  sem_init(&signal_arrived, 0, 0);
  install_crash_handlers();
  // The failing write reports these.
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    if (current_signal_handler(number) == SIG_DFL) replace_signal_handler(number, discard_signal);
  }
  if (!flags.ReduceSignalUsage) replace_signal_handler(SIGQUIT, queue_signal);
}

void start_signal_dispatcher(Thread&) {
  if (!start_vm_thread("Signal Dispatcher", true, dispatch_signals)) {
    fail_initialization("java.lang.OutOfMemoryError: unable to create native thread");
  }
}

JVM_EXPORT jint JVM_FindSignal(const char* name) {
  const std::string_view wanted = name;
  if (wanted == "CLD") return SIGCHLD;
  if (wanted == "IO") return SIGIO;
  if (wanted == "IOT") return SIGABRT;
  for (int number = 1; number < NSIG; number++) {
    const char* abbreviation = sigabbrev_np(number);
    if (abbreviation && wanted == abbreviation) return number;
  }
  return -1;
}

// Returns the previous handler, or -1 for a signal that the program may not have.
JVM_EXPORT intptr_t JVM_RegisterSignal(jint number, intptr_t handler) {
  if (number == SIGSEGV || number == SIGILL || number == SIGFPE || number == SIGQUIT) return -1;
  if (is_shutdown_signal(number)) {
    if (flags.ReduceSignalUsage) return -1;
    // As under nohup: the parent wants this process to outlive the signal.
    if (current_signal_handler(number) == SIG_IGN) return reinterpret_cast<intptr_t>(SIG_IGN);
  }
  const SignalHandler previous = replace_signal_handler(
      number, handler == kJavaSignalHandler ? queue_signal : reinterpret_cast<SignalHandler>(handler));
  return previous == queue_signal ? kJavaSignalHandler : reinterpret_cast<intptr_t>(previous);
}

JVM_EXPORT jboolean JVM_RaiseSignal(jint number) {
  if (is_shutdown_signal(number) && (flags.ReduceSignalUsage || current_signal_handler(number) == SIG_IGN)) {
    return JNI_FALSE;
  }
  return raise(number) == 0;
}

}  // namespace weft
