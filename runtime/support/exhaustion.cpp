// OutOfMemoryError and StackOverflowError. No constructor runs for them, since there may be no room to run one.
#include <fmt/core.h>

#include <atomic>

#include "gc/global_handles.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/failure_actions.h"
#include "runtime/loading/known.h"
#include "runtime/support/allocation.h"
#include "runtime/support/backtrace.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "runtime/threading/thread_object.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownClass out_of_memory_class(kOutOfMemoryError);
constinit KnownClass stack_overflow_class("java/lang/StackOverflowError");
constinit KnownField<Ref> detail_message("java/lang/Throwable", "detailMessage");

constexpr std::string_view kExhaustionMessages[] = {"Java heap space", "Metaspace",
                                                    "Requested array size exceeds VM limit"};

// For a full heap. Each spare is used once and gets a stack trace; after them the last one is shared, and has none.
constexpr size_t kSpareErrors = 4;
constinit Ref* spare_errors[kSpareErrors + 1];
constinit std::atomic<size_t> spare_errors_used = 0;

constinit thread_local bool is_making_error = false;

Result<Ref> new_bare_error(Thread& self, Class& klass, std::string_view message) {
  Rooted error(self, TRY(new_instance(self, klass)));
  if (!message.empty()) {
    Ref text = TRY(new_string(self, message));
    detail_message.set(error.get(), text);
  }
  return error.get();
}

Thrown throw_traced_error(Thread& self, KnownClass& klass, std::string_view message) {
  if (!spare_errors[kSpareErrors])
    fail_initialization(message.empty() ? "The thread stack is too small"
                                        : fmt::format("java.lang.OutOfMemoryError: {}", message));
  self.pending_exception = nullptr;
  Rooted error(self, TRY(new_bare_error(self, *klass.if_loaded(), message)));
  TRY(fill_in_backtrace(self, error.get()));
  return throw_object(self, error.get());
}

Thrown throw_spare_error(Thread& self) {
  // Relaxed: it only hands out indices.
  size_t index = spare_errors_used.fetch_add(1, std::memory_order_relaxed);
  if (index >= kSpareErrors) return throw_object(self, load_root(spare_errors[kSpareErrors]));
  refill_backtrace(self, load_root(spare_errors[index]));
  return throw_object(self, load_root(spare_errors[index]));
}

}  // namespace

Result<> prepare_exhaustion_errors(Thread& self) {
  TRY(stack_overflow_class.initialize(self));
  Class* klass = TRY(out_of_memory_class.initialize(self));
  for (size_t i = 0; i <= kSpareErrors; ++i) {
    Rooted error(self, TRY(new_bare_error(self, *klass, kExhaustionMessages[0])));
    if (i < kSpareErrors) TRY(reserve_backtrace(self, error.get()));
    spare_errors[i] = new_global_handle(error.get());
  }
  return {};
}

Thrown throw_out_of_memory(Thread& self, Exhausted what) {
  std::string_view message = kExhaustionMessages[static_cast<int>(what)];
  act_on_out_of_memory(self, message);
  forget_scoped_values(self);
  // Trying to allocate in a heap that is really full would cost another collection.
  bool is_heap_full = what == Exhausted::kHeap && the_heap->used_bytes() > the_heap->max_bytes() / 4 * 3;
  if (spare_errors[kSpareErrors] && (is_making_error || is_heap_full)) return throw_spare_error(self);
  is_making_error = true;
  Thrown thrown = throw_traced_error(self, out_of_memory_class, message);
  is_making_error = false;
  return thrown;
}

Thrown throw_stack_overflow(Thread& self) {
  forget_scoped_values(self);
  return throw_traced_error(self, stack_overflow_class, "");
}

}  // namespace weft
