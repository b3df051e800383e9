#include "runtime/compilation/tiering.h"

#include "base/sanitizers.h"
#include "objects/compiled_frame.h"
#include "runtime/compilation/compile_queue.h"
#include "runtime/compilation/compiler.h"
#include "runtime/compilation/installed_code.h"
#include "runtime/compilation/profiles.h"
#include "runtime/compilation/thresholds.h"

namespace weft {
namespace {

// The sanitizers see only what C++ does, so their builds interpret.
bool compiler_is_on() { return flags.UseCompiler && !kThreadSanitizer && !kAddressSanitizer; }

void start_profiling(Method& method) {
  method.calls_left.store_relaxed(calls_while_profiling());
  method.loops_left.store_relaxed(loops_while_profiling());
  profile_of(method).calls_at_hot_loop.store_relaxed(calls_while_profiling());
}

}  // namespace

int32_t initial_call_count() { return compiler_is_on() ? calls_before_profiling() : INT32_MAX; }
int32_t initial_loop_count() { return compiler_is_on() ? loops_before_profiling() : INT32_MAX; }

// The counters go on running while a request waits; see compile_queue.h.
void on_hot_method(Thread& self, Method& method) {
  if (!compiler_is_on()) return method.calls_left.store_relaxed(INT32_MAX);
  if (!method.profile.load_relaxed()) return start_profiling(method);
  method.calls_left.store_relaxed(method.compiled.load_relaxed() ? ticks_of_quick_code() : calls_while_profiling());
  request_compilation(self, {method, std::nullopt});
}

// An activation that runs long in code that has been replaced goes through the interpreter to code for its loop.
void on_hot_compiled_loop(Thread& self) {
  CompiledFrame frame(self.last_frame.return_slot());
  Method& method = *frame.code().method;
  if (method.compiled.load_relaxed() != &frame.code()) frame.patch_for_deoptimization();
  on_hot_method(self, method);
}

// A method that is called again and again needs ordinary code. Only an activation that is left behind by that, or that
// runs long by itself, is worth a compilation of its own.
const void* on_hot_loop(Thread& self, Method& method, uint32_t bci) {
  if (!compiler_is_on()) {
    method.loops_left.store_relaxed(INT32_MAX);
    return nullptr;
  }
  MethodProfile* profile = method.profile.load_acquire();
  if (!profile) {
    start_profiling(method);
    return nullptr;
  }
  method.loops_left.store_relaxed(loops_while_profiling());
  int32_t calls_left = method.calls_left.load_relaxed();
  bool was_called_again = profile->calls_at_hot_loop.load_relaxed() != calls_left;
  profile->calls_at_hot_loop.store_relaxed(calls_left);
  bool was_given_up = calls_left > calls_while_profiling();
  if (was_called_again && !was_given_up && !method.compiled.load_relaxed()) {
    request_compilation(self, {method, std::nullopt});
  } else if (!find_osr_entry(method, bci)) {
    request_compilation(self, {method, bci});
  }
  const void* entry = find_osr_entry(method, bci);
  if (entry) method.loops_left.store_relaxed(loops_before_replacement());
  return entry;
}

void on_exception(Method& method) {
  MethodProfile* profile = method.profile.load_acquire();
  if (profile && profile->first_exception.load_relaxed() == 0)
    profile->first_exception.publish(next_compilation_number());
}

}  // namespace weft
