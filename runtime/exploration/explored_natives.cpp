// An explored thread's calls of native methods.
#include <string>

#include "gc/heap.h"
#include "runtime/continuations/unblocking.h"
#include "runtime/exploration/explored_thread.h"

namespace weft::exploration {

void ExploredThread::before_native_call(Thread&) {
  using enum NativeCall::Kind;
  InterpretedFrame& frame = *self.last_frame.interpreted();
  auto [entry, is_new] = run_.native_calls.try_emplace(frame.method);
  if (is_new) entry->second = classify_native_method(*frame.method);
  NativeCall call = entry->second.kind == kOpen ? classify_open(frame) : entry->second;
  if (call.kind == kHalt) run_.end_with_status(from_slot<int32_t>(frame.locals()[0]));
  if (call.kind == kCollect) run_.collect_as_asked(self);
  if (call.kind == kAwaitCollector || call.kind == kAwaitUnblock) {
    auto has_work = [&] {
      return call.kind == kAwaitCollector ? the_heap->has_pending_references() : has_threads_to_unblock();
    };
    auto describe = [] { return std::string("waits for the VM"); };
    block({Activity::kWaiting, has_work, describe});
  }
  // Classes and the library's own files are taken to be part of the program.
  bool is_library = model::is_library_method(*frame.method);
  if (call.kind == kInput && quiet_upcalls_ == 0 &&
      (!is_quiet() || !model::is_library_method(model::caller_of_newest_method(self))))
    run_.name_outside_input(self, call.subject);
  if (call.kind == kEffect && (quiet_upcalls_ == 0 || !is_library)) {
    run_.name_outside_input(self, call.subject);
    part_runs();
    // Threads may hand over by way of the world outside.
    run_.history.broadcast(viewer_);
  }
  auto wait_for_descriptors = [&](const Wait& awaited) { block_and_tell(awaited); };
  run_.descriptors.prepare_call(call.use, frame, wait_for_descriptors);
  run_.scheduler.note_change();
  run_.scheduler.note_system_call();
  if (call.kind == kEffect) run_.scheduler.note_company();
  decide_on_attention();
}

}  // namespace weft::exploration
