#include "gc/snapshot_barrier.h"

#include "gc/access.h"
#include "gc/snapshot.h"
#include "gc/thread_state.h"

namespace weft {
namespace {

[[gnu::noinline]] void report_kept_object(Generation generation, Ref object) {
  barrier_logs().kept_objects[generation].add(collector_state_of(*Thread::current()).kept_objects[generation], object);
}

// Whether the marker is about to clear the Reference. `phase` is from before the referent was read.
bool hides_referent(Snapshot& snapshot, MarkingPhase phase, Ref reference, Ref referent, bool keeps_alive) {
  if (phase <= MarkingPhase::kMarking || !snapshot.is_unmarked(referent) || !snapshot.contains(reference) ||
      snapshot.is_unmarked(reference)) {
    return false;
  }
  Shape shape = reference->klass()->shape;
  // Only Unsafe and JNI can ask a phantom one for its referent, and must not get what can no longer be kept.
  if (shape == Shape::kPhantomReference)
    return phase == MarkingPhase::kSweeping || (keeps_alive && !snapshot.is_listening());
  return shape != Shape::kFinalReference && phase == MarkingPhase::kClearingWeak &&
         !snapshot.is_late_store(address_in<void>(reference, special_offsets.referent));
}

}  // namespace

void keep_in_snapshot(Ref object) {
  for (const Snapshot* snapshot : Snapshot::current) {
    if (snapshot && snapshot->is_listening() && snapshot->is_unmarked(object))
      report_kept_object(snapshot->generation, object);
  }
}

Ref read_referent_while_marking(Ref reference, bool keeps_alive) {
  std::array<MarkingPhase, kGenerationCount> phases{};
  for (const Snapshot* snapshot : Snapshot::current) {
    if (snapshot) phases[snapshot->generation] = snapshot->phase();
  }
  Ref referent = load_field<Ref>(reference, special_offsets.referent);
  for (Snapshot* snapshot : Snapshot::current) {
    if (snapshot && hides_referent(*snapshot, phases[snapshot->generation], reference, referent, keeps_alive))
      return nullptr;
  }
  if (keeps_alive) keep_in_snapshot(referent);
  return referent;
}

bool has_died_in_snapshot(Ref object) {
  const Snapshot& snapshot = *Snapshot::current[kOldGeneration];
  return snapshot.phase() == MarkingPhase::kSweeping && snapshot.is_unmarked(object);
}

}  // namespace weft
