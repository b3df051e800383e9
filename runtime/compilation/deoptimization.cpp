#include "runtime/compilation/deoptimization.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/flags.h"
#include "jit/frontend/flow_analysis.h"
#include "objects/bytecodes.h"
#include "runtime/compilation/compilation_log.h"
#include "runtime/compilation/eliminated_objects.h"
#include "runtime/compilation/installed_code.h"
#include "runtime/compilation/profiles.h"
#include "runtime/compilation/tiering.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/support/exceptions.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr uint32_t kExitsBeforeRetrying = 64;

void retire_for_trap(CompiledCode& code, Trap trap, const Scope& where) {
  retire_code(code, flags.PrintCompilation
                        ? fmt::format("{} at {} @ {}", name_of(trap), qualified_name(*where.method), where.bci)
                        : "");
}

// Compiling again is not expected to help, but what could not be linked then may have been since. The attempts get
// exponentially rarer.
void note_interpreted_exit(CompiledCode& code, const Scope& where) {
  uint32_t exits = code.record->interpreted_exits.fetch_add(1, std::memory_order_relaxed);
  uint32_t recompilations = profile_of(*code.method).recompilations.load_relaxed();
  if (exits == kExitsBeforeRetrying << std::min(recompilations, 24U)) retire_for_trap(code, Trap::kInterpret, where);
}

// The code stays if it knew of exceptions there: then an allocation has failed, or the frame was patched anyway.
void note_exception(CompiledCode& code, std::span<const Scope> scopes) {
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    std::span<ExceptionHandler> handlers = scope->method->handlers;
    auto applies = [&](const ExceptionHandler& handler) { return jit::covers(handler, scope->bci); };
    if (!scope->locked && std::none_of(handlers.begin(), handlers.end(), applies)) continue;
    MethodProfile& profile = profile_of(*scope->method);
    on_exception(*scope->method);
    if (profile.first_exception.load_relaxed() <= code.record->number) return note_interpreted_exit(code, *scope);
    return retire_for_trap(code, Trap::kException, *scope);
  }
}

void learn_from(CompiledCode& code, uint16_t reason, std::span<const Scope> scopes, bool has_thrown) {
  auto trap = static_cast<Trap>(reason);
  const Scope& newest = scopes.back();
  if (reason == kNoReason || trap == Trap::kException) return has_thrown ? note_exception(code, scopes) : void();
  if (trap == Trap::kInterpret) return note_interpreted_exit(code, newest);
  if (trap < Trap::kException) profile_of(*newest.method).record_trap(newest.bci, trap);
  retire_for_trap(code, trap, newest);
}

// The frame's first local is just below `limit`.
InterpretedFrame* build_interpreted_frame(const Scope& scope, Slot* limit, InterpretedFrame* caller) {
  Method& method = *scope.method;
  auto* frame = reinterpret_cast<InterpretedFrame*>(limit - method.max_locals) - 1;
  *frame = {
      .method = &method,
      .pc = method.quick_code.load_acquire() + scope.bci,
      .locked = scope.locked,
      .caller_distance =
          caller ? static_cast<uint32_t>(reinterpret_cast<uintptr_t>(caller) - reinterpret_cast<uintptr_t>(frame)) : 0,
      .stack_depth = static_cast<uint16_t>(scope.values.size() - scope.local_count)};
  for (ptrdiff_t i = 0; i < method.max_locals; ++i) frame->locals()[-i] = scope.values[i];
  for (ptrdiff_t i = 0; i < frame->stack_depth; ++i) frame->stack()[-i] = scope.values[scope.local_count + i];
  return frame;
}

struct Continuation {
  InterpretedFrame* frame;
  Resume how;
};

// The new frames may reach into the slack below the stack's limit, which the front end has left them room in.
Continuation replace_compiled_frame(Thread& self) {
  CompiledFrame compiled(self.last_frame.return_slot());
  std::vector<Scope> scopes = compiled.read_scopes();
  Slot result = compiled.call_result();
  Slot* limit = compiled.caller().return_slot();
  std::span<const Scope> methods(
      scopes.begin(), std::find_if(scopes.begin(), scopes.end(), [](const Scope& scope) { return !scope.method; }));
  learn_from(compiled.code(), compiled.reason(), methods, self.pending_exception);

  std::vector<InterpretedFrame*> frames;
  InterpretedFrame* frame = nullptr;
  for (const Scope& scope : methods) {
    frame = frames.emplace_back(build_interpreted_frame(scope, limit, frame));
    limit = frame->stack() + 1 - frame->stack_depth;
  }
  self.last_frame = FrameLink(frame);
  Resume how = self.pending_exception ? Resume::kThrow : methods.back().is_in_call ? Resume::kAfter : Resume::kExecute;
  BasicType result_type = how == Resume::kAfter
                              ? stack_effect_at(*frame->method->pool, frame->method->code, frame->bci()).result
                              : BasicType::kVoid;
  if (methods.size() != scopes.size()) {
    bool is_reference = result_type == BasicType::kReference;
    Rooted outcome(self, is_reference ? from_slot<Ref>(result) : take_exception(self));
    if (!restore_eliminated_objects(self, scopes, frames)) return {frame, Resume::kThrow};
    is_reference ? void(result = to_slot(outcome.get())) : void(self.pending_exception = outcome.get());
  }
  limit[-1] = result;
  frame->stack_depth += slots_of(result_type);
  return {frame, how};
}

}  // namespace

void deoptimize_newest_frame(Thread& self) {
  Continuation continuation = replace_compiled_frame(self);
  resume_interpreter(self, continuation.frame, continuation.how);
}

void stress_deoptimization(Thread& self) {
  constexpr int kNewestFrames = 8;
  static thread_local int64_t visits = 0;
  if (++visits % flags.StressDeoptimizeInterval != 0) return;
  FrameIterator frames(self.last_frame);
  for (int count = 0; count < kNewestFrames && !frames.done(); ++count, frames.next()) {
    if (!frames.link().is_interpreted()) CompiledFrame(frames.link().return_slot()).patch_for_deoptimization();
  }
}

}  // namespace weft
