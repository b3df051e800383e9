#include "stress/command/pauses/stop_signals.h"

#include <atomic>
#include <csignal>

#include "base/clock.h"

namespace weft::command {
namespace {

// timeout(1), for one, signals a process and then its group. That is one request.
constexpr int64_t kStopEchoNanos = 500 * kNanosPerMilli;

// Relaxed: one thread and its signal handler share these, and each stands alone.
constinit std::atomic<int> first_stop_signal = 0, signal_for_child = 0;
constinit std::atomic<int64_t> first_stop_time = 0;

void note_stop_signal(int number, siginfo_t* info, void*) {
  if (number == SIGCHLD) return;
  if (int none = 0; first_stop_signal.compare_exchange_strong(none, number, std::memory_order_relaxed)) {
    first_stop_time.store(monotonic_nanos(), std::memory_order_relaxed);
    if (info->si_code != SI_KERNEL) signal_for_child.store(number, std::memory_order_relaxed);
  } else if (monotonic_nanos() - first_stop_time.load(std::memory_order_relaxed) > kStopEchoNanos) {
    signal_for_child.store(SIGKILL, std::memory_order_relaxed);
  }
}

}  // namespace

void catch_stop_signals() {
  struct sigaction action = {};
  action.sa_sigaction = note_stop_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (int number : {SIGINT, SIGTERM, SIGCHLD}) sigaction(number, &action, nullptr);
}

int stop_signal() { return first_stop_signal.load(std::memory_order_relaxed); }

void pass_on_stop_signal(pid_t child) {
  if (const int number = signal_for_child.exchange(0, std::memory_order_relaxed)) kill(child, number);
}

}  // namespace weft::command
