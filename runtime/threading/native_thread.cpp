#include "runtime/threading/native_thread.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <new>
#include <utility>

#include "base/flags.h"
#include "base/sanitizers.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "runtime/threading/stack_cache.h"
#include "threads/attach.h"

namespace weft {
namespace {

// Enough to write a crash report.
constexpr size_t kSignalStackSize = 128 * kKiB;

constinit thread_local bool started_by_vm = false;
constinit thread_local std::byte* mapped_signal_stack = nullptr;

// Waits for the new thread at the top of its Java stack.
struct NativeThreadStart {
  NativeThreadBody body;
  void* argument;
  std::span<std::byte> mapping, c_stack, java_stack;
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

void* run_native_thread(void* pointer) {
  NativeThreadStart start = *static_cast<NativeThreadStart*>(pointer);
  started_by_vm = true;
  stack_t previous = switch_signal_stack(start.java_stack.data() - kSignalStackSize);
  start.body(start.argument, start.java_stack);
  // A sanitizer has set up its own, and expects to find it again.
  if (!(previous.ss_flags & SS_DISABLE)) sigaltstack(&previous, nullptr);
  trim_stack(start.c_stack);
  trim_stack(start.java_stack);
  give_back_stack_mapping(start.mapping, gettid());
  return nullptr;
}

}  // namespace

bool start_native_thread(size_t java_stack_size, NativeThreadBody body, void* argument) {
  size_t java_bytes = java_stack_reservation(java_stack_size), c_bytes = c_stack_size_beside(java_bytes);
  std::span<std::byte> mapping = take_stack_mapping(kPageSize + c_bytes + kSignalStackSize + java_bytes);
  if (mapping.empty()) return false;
  std::span<std::byte> c_stack = mapping.subspan(kPageSize, c_bytes), java_stack = mapping.last(java_bytes);
  auto* start = new (java_stack.data() + java_bytes - sizeof(NativeThreadStart))
      NativeThreadStart{body, argument, mapping, c_stack, java_stack};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstack(&attributes, c_stack.data(), c_stack.size());
  pthread_t id;
  bool started = pthread_create(&id, &attributes, run_native_thread, start) == 0;
  pthread_attr_destroy(&attributes);
  if (!started) give_back_stack_mapping(mapping, 0);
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

// As in HotSpot, the normal priority of 5 is nice 0 and each step is one more. A refusal is no error.
void set_native_priority(int native_id, int java_priority) {
  if (flags.ThreadPriorityPolicy == 1) setpriority(PRIO_PROCESS, static_cast<id_t>(native_id), 5 - java_priority);
}

}  // namespace weft
