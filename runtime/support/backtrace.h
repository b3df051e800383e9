// Stack traces: captured cheaply, and turned into StackTraceElements only when someone looks.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "objects/class.h"
#include "threads/handles.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

struct Activation {
  Method* method;
  uint32_t bci;
};

// Appends an activation that is not hidden. False once the trace is as long as MaxJavaStackTraceDepth allows.
bool add_to_trace(std::vector<Activation>& trace, Activation activation);
// The frames of `thread` that are not hidden, newest first, up to MaxJavaStackTraceDepth. `thread` is the current one
// or is stopped. No safepoint. Once `thread` runs again, nothing keeps the methods loaded: root their holders' mirrors.
// Those of a virtual thread that it carries are left out.
std::vector<Activation> capture_activations(Thread& thread);

// Empty if the class file does not say.
std::string_view source_file_of(const Class& klass);

// These are safepoints.
Result<Ref> new_stack_trace(Thread& self, std::span<const Activation> activations);

// The same for many stacks, which mostly have the same methods: the names of each are looked up once. No Java code may
// see a trace while the maker lives.
class StackTraceMaker {
 public:
  explicit StackTraceMaker(Thread& self) : self_(self), scope_(self) {}
  Result<Ref> make(std::span<const Activation> activations);

 private:
  // The first element for a method, which also keeps that loaded.
  struct Original {
    Ref* element = nullptr;
    uint32_t bci = 0;
  };

  Result<Ref> make_element(Activation activation);

  Thread& self_;
  HandleScope scope_;
  std::unordered_map<const Method*, Original> originals_;
};

Result<> fill_stack_trace_element(Thread& self, Ref element, Method& method, int bci);
// Records the current stack in `throwable`, without the frames that are constructing it.
Result<> fill_in_backtrace(Thread& self, Ref throwable);

// Gives `throwable` room for a short trace, which refill_backtrace later records without allocating or a safepoint.
Result<> reserve_backtrace(Thread& self, Ref throwable);
void refill_backtrace(Thread& self, Ref throwable);
// Fills an array of empty StackTraceElements from Throwable.backtrace.
Result<> expand_backtrace(Thread& self, Ref backtrace, Ref elements);
// Where `throwable` was made; empty if that is unknown or in a hidden frame. No safepoint.
std::optional<Activation> origin_of(Ref throwable);

}  // namespace weft
