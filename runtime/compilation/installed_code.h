// All compiled code, from its installation to its end.
//
//   entrant -> retired    it has trapped or gone cold, or newer code has taken its place; frames that run it go on
//   either  -> broken     an assumption has failed; a handshake then makes each of its frames deoptimise
//   any     -> destroyed  a handshake or a collection has shown that no frame runs it and none can enter it
//
// A change to the hierarchy or to a call site comes first, and then looks for dependents under the lock. Installation
// checks its assumptions and registers under the same lock, so one of the two sees the other.
//
// Code holds its constants weakly, unless a frame runs it. So the pause that begins a concurrent marking points each
// method's entry at a barrier. The next call reports the constants, or retires the code if one has died. The same
// barrier updates the constants that are being moved beside the program.
//
// No handshake sees a continuation's frozen frames. They hold the code's anchor, an array of its constants, which the
// code itself holds weakly: while that lives the code stays, and the frames catch up with it as they are thawed.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "gc/global_handles.h"
#include "jit/frontend/frontend.h"
#include "objects/compiled_code.h"

namespace weft {

struct CompilationRecord {
  uint32_t number;  // Compilations are numbered as they begin.
  std::optional<uint32_t> osr_bci;
  jit::Pipeline pipeline;
  std::vector<uintptr_t> facts;  // Those that it relies on, as the registry names them.
  // How often it has left for the interpreter without being retired for it.
  std::atomic<uint32_t> interpreted_exits = 0;

  // The rest belongs to installed_code.cpp.
  bool is_entrant = true;
  bool was_entered = true;  // Since the last search for cold code.
  std::atomic<uint64_t> broken_in_round = 0;
  std::atomic<bool> may_be_running = true;
  Shared<Ref*> anchor{};  // A weak handle, once a frame has been frozen.
};

// Takes over `code`, and makes it the method's entry or one for on-stack replacement. Returns false, having destroyed
// it, if an assumption has failed already. No safepoint.
bool install_code(CompiledCode* code, uint32_t number, const jit::GraphRequest& request,
                  const jit::Constants& constants);

// Before a frame of the code runs on a stack that the last pause has not seen it on. Lock-free; no safepoint.
inline void update_constants(CompiledCode& code) {
  // Pairs with the release that clears it, after they have been updated.
  if (!load_stale_root.load(std::memory_order_acquire)) [[likely]]
    return;
  for (Ref& constant : code.constants) update_root(&constant, load_root(&constant));
}

// Null if there is none. Good until the next safepoint.
const void* find_osr_entry(const Method& method, uint32_t bci);

// New calls go to the interpreter, where the method can become hot again. No safepoint.
void retire_code(CompiledCode& code, std::string_view why);

// For code of which the thread has a frame. No safepoints.
// Null unless there may be frozen frames already.
inline Ref find_anchor(const CompiledCode& code) {
  Ref* handle = code.record->anchor.load_acquire();  // Pairs with publish_anchor().
  return handle ? load_weak_handle(handle) : nullptr;
}
// Returns `anchor`, or the one of another thread that was quicker.
Ref publish_anchor(CompiledCode& code, Ref anchor);
// Brings the constants up to date; the anchor has kept them alive. False if the frame must deoptimise.
inline bool admit_thawed_frame(CompiledCode& code) {
  update_constants(code);
  // Relaxed: the handshake that follows a change either publishes it or has yet to find the frame.
  return code.record->broken_in_round.load(std::memory_order_relaxed) == 0;
}

// Destroys what is retired and no longer runs, if there is enough of it. A safepoint.
void sweep_retired_code(Thread& self);
// For when room is short. Retires the code that has not been entered since the last time, which the same barrier as a
// marking's finds out, and destroys all it can. Does nothing if the last time was a moment ago. A safepoint.
void reclaim_cold_code(Thread& self);

}  // namespace weft
