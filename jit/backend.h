// From a graph to machine code.
#pragma once

#include <string_view>

#include "jit/ir/graph.h"
#include "objects/compiled_code.h"
#include "threads/thread.h"

namespace weft::jit {

struct ObservedSite;

// The functions that generated code calls by itself; a CallRuntime or CallLeaf node names its own. They run on the
// C stack. Polls, contended locks and the like go straight to threads/ and sync/.
struct RuntimeEntries {
  // Safepoints, with Thread::last_frame at the compiled frame. They may leave an exception pending.
  Ref (*new_instance)(Thread& self, const Class& klass);
  Ref (*new_array)(Thread& self, const Class& array_class, int32_t length);
  // Replaces CompiledFrame(self.last_frame.return_slot()) with interpreted frames, and does not return. Reached when a
  // guard fails (reason() is the node's), and with reason() == kNoReason when a call returns or throws to a patched
  // frame or when OnThrow::kDeoptimize or a slow path throws. An exception is pending if and only if one was thrown.
  // It must read the scopes and the result before any safepoint.
  void (*deoptimize)(Thread& self);
  // Does unwind_to(self, self.last_frame).
  void (*unwind)(Thread& self);
  // In place of monitor_enter() while a continuation is mounted. The slow path may then end on another thread.
  void (*monitor_enter_in_continuation)(Thread& self, Ref object) = nullptr;
  // A safepoint that does not throw: a loop has used up the budget; see CodeRequest::counts_runs.
  void (*budget_spent)(Thread& self) = nullptr;
  // Not for generated code: the compiler calls it on a new site, to have the observer's part filled in.
  void (*prepare_site)(ObservedSite& site) = nullptr;
};
// Filled in before the first compilation.
inline constinit RuntimeEntries runtime_entries{};

// Whether graphs and register allocations are checked: in debug builds, and under -XX:DeoptimizeAtGuards.
bool checks_its_work();

// Whether this processor has the operation. Only those that say so in opcodes.h can be missing.
bool is_supported(Opcode opcode);
// The same for vectors of `lane`. Shifts are by constants.
bool is_supported(Opcode opcode, BasicType lane);

inline constexpr int32_t kTicksOfACall = 16;

struct CodeRequest {
  Method* method = nullptr;
  // An entry for on-stack replacement does not check the stack: it takes the place of a frame that did fit.
  bool is_osr = false;
  std::string_view name;  // For the perf map; needed only if flags.DumpPerfMap.
  // The code takes ticks off Method::calls_left, for each call and iteration. A call that finds none is interpreted.
  bool counts_runs = false;
  bool may_fault = false;  // There is a handler for CompiledCode::null_checks.
};

enum class BackendFailure : uint8_t { kNone, kCodeCacheFull, kFrameTooLarge };

struct BackendResult {
  CompiledCode* code = nullptr;  // The caller's, to fill in its constants, publish, and in the end destroy.
  BackendFailure failure = BackendFailure::kNone;
};

// Consumes `graph`: applies replacements, removes dead code and unreachable blocks, lowers, allocates and emits. Adds
// no polls. Thread-safe, and touches no heap object, so it can run in a safe region; it does read the Class behind a
// constant input of New, NewArray or a subtype test, and the Method of a SelectInterface.
BackendResult generate_code(Graph& graph, const CodeRequest& request);

}  // namespace weft::jit
