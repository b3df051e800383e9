#include "runtime/threading/native_thread.h"

#include <alloca.h>
#include <pthread.h>
#include <utility>

#include <csignal>
#include <memory>

#include "base/sanitizers.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "threads/attach.h"

namespace weft {
namespace {

// Enough to write a crash report.
constexpr size_t kSignalStackSize = 128 * kKiB;

constinit thread_local bool started_by_vm = false;
constinit thread_local std::byte* mapped_signal_stack = nullptr;

struct NativeThreadStart {
  NativeThreadBody body;
  void* argument;
  size_t java_stack_bytes;
};

// Class initialisers, loaders and native methods recurse on the C stack, so it grows with the Java stack.
size_t c_stack_size_beside(size_t java_stack_bytes) {
  return (java_stack_bytes + 256 * kKiB) * (kThreadSanitizer || kAddressSanitizer ? 2 : 1);
}

bool has_signal_stack() {
  stack_t current{};
  sigaltstack(nullptr, &current);
  return !(current.ss_flags & SS_DISABLE);
}

// Null for none. Returns the one in use before.
stack_t switch_signal_stack(std::byte* memory) {
  stack_t wanted{.ss_sp = memory, .ss_flags = memory ? 0 : SS_DISABLE, .ss_size = kSignalStackSize};
  stack_t previous{};
  sigaltstack(&wanted, &previous);
  return previous;
}

// AddressSanitizer would write the shadow of the whole block.
[[gnu::no_sanitize_address]] void* run_native_thread(void* pointer) {
  NativeThreadStart start = *std::unique_ptr<NativeThreadStart>(static_cast<NativeThreadStart*>(pointer));
  auto* memory = static_cast<std::byte*>(alloca(kSignalStackSize + start.java_stack_bytes));
  started_by_vm = true;
  // A sanitizer has set up its own, and expects to find it again.
  stack_t previous = switch_signal_stack(memory);
  start.body(start.argument, {memory + kSignalStackSize, start.java_stack_bytes});
  sigaltstack(&previous, nullptr);
  return nullptr;
}

}  // namespace

bool start_native_thread(size_t java_stack_size, NativeThreadBody body, void* argument) {
  size_t java_stack_bytes = java_stack_reservation(java_stack_size);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, java_stack_bytes + kSignalStackSize + c_stack_size_beside(java_stack_bytes));
  auto* start = new NativeThreadStart{body, argument, java_stack_bytes};
  pthread_t id;
  bool started = pthread_create(&id, &attributes, run_native_thread, start) == 0;
  if (!started) delete start;
  pthread_attr_destroy(&attributes);
  return started;
}

bool map_signal_stack() {
  if (has_signal_stack()) return true;
  mapped_signal_stack = reserve_memory(kSignalStackSize, Protection::kReadWrite);
  if (mapped_signal_stack) switch_signal_stack(mapped_signal_stack);
  return mapped_signal_stack != nullptr;
}

void unmap_signal_stack() {
  if (!mapped_signal_stack) return;
  switch_signal_stack(nullptr);
  release_memory(std::exchange(mapped_signal_stack, nullptr), kSignalStackSize);
}

void name_native_thread(std::string_view name) {
  if (!started_by_vm) return;
  char truncated[16] = {};
  name.copy(truncated, sizeof truncated - 1);
  pthread_setname_np(pthread_self(), truncated);
}

}  // namespace weft
