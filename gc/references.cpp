#include "gc/references.h"

#include "base/clock.h"
#include "gc/object_slots.h"
#include "gc/reference_clearing.h"

namespace weft {
namespace {

int64_t soft_lifetime_for(size_t free_bytes) { return static_cast<int64_t>(free_bytes / kMiB) * 1000; }

// Updates the references whose referents have been reached, and returns the others.
std::vector<Ref> sift_references(std::span<DiscoveredReferences* const> discovered, Shape shape,
                                 FunctionRef<Ref(Ref)> locate) {
  std::vector<Ref> unreached;
  for (DiscoveredReferences* lists : discovered) {
    for (Ref reference : lists->of(shape)) {
      if (Ref referent = locate(load_field<Ref>(reference, special_offsets.referent)))
        store_reference_unreported(reference, special_offsets.referent, referent);
      else
        unreached.push_back(reference);
    }
  }
  return unreached;
}

}  // namespace

ReferenceProcessor::ReferenceProcessor(size_t free_bytes)
    : start_nanos_(monotonic_nanos()), soft_lifetime_millis_(soft_lifetime_for(free_bytes)) {}

bool ReferenceProcessor::discover(Ref reference, Shape shape, DiscoveredReferences& discovered) const {
  if (!discovered.is_open) return false;
  if (reference_clearing == ReferenceClearing::kOnlyInNeed && !discovered.takes_all_soft) return false;
  // An inactive final reference holds its object for the finalizer.
  if (shape == Shape::kFinalReference && load_field<Ref>(reference, special_offsets.reference_next)) return false;
  if (shape == Shape::kSoftReference && !discovered.takes_all_soft &&
      soft_clock_millis_ - load_field<int64_t>(reference, special_offsets.soft_timestamp) <= soft_lifetime_millis_) {
    return false;
  }
  discovered.of(shape).push_back(reference);
  return true;
}

void ReferenceProcessor::process(std::span<DiscoveredReferences* const> discovered, FunctionRef<Ref(Ref)> locate,
                                 FunctionRef<void(std::span<const Ref>)> trace_referents) {
  for (DiscoveredReferences* lists : discovered) lists->is_open = false;
  auto clear_unreached = [&](Shape shape) {
    std::vector<Ref> unreached = sift_references(discovered, shape, locate);
    for (Ref reference : unreached) store_reference_unreported(reference, special_offsets.referent, nullptr);
    add_pending(unreached);
  };
  clear_unreached(Shape::kSoftReference);
  clear_unreached(Shape::kWeakReference);

  std::vector<Ref> finalizable = sift_references(discovered, Shape::kFinalReference, locate);
  if (!finalizable.empty()) trace_referents(finalizable);
  for (Ref reference : finalizable) deactivate_final(reference);
  add_pending(finalizable);

  clear_unreached(Shape::kPhantomReference);
}

// Past the barrier, which would keep the referent alive.
bool ReferenceProcessor::clear_referent(Ref reference, Ref referent) {
  auto clear = [&]<typename HeapSlot>(HeapSlot expected) {
    return compare_and_exchange(referent_slot<HeapSlot>(reference), expected, HeapSlot::kNull) == expected;
  };
  return z::colors ? clear(z::color(referent)) : clear(encode(referent));
}

void ReferenceProcessor::deactivate_final(Ref reference) {
  store_field<Ref>(reference, special_offsets.reference_next, reference);
}

void ReferenceProcessor::add_pending(std::span<const Ref> references) {
  if (references.empty()) return;
  MutexLock lock(mutex_);
  for (Ref reference : references) {
    store_field<Ref>(reference, special_offsets.discovered, load_root(&pending_));
    pending_ = reference;
  }
  became_pending_.notify_all();
}

void ReferenceProcessor::advance_soft_clock(size_t free_bytes) {
  if (reference_clearing != ReferenceClearing::kAsUsual) return;
  soft_clock_millis_ = (monotonic_nanos() - start_nanos_) / kNanosPerMilli;
  soft_lifetime_millis_ = soft_lifetime_for(free_bytes);
  const Class* soft_reference = special_offsets.soft_reference;
  if (soft_reference && soft_reference->mirror_root && soft_reference->mirror()) {
    store_field<int64_t>(soft_reference->mirror(), special_offsets.soft_clock, soft_clock_millis_);
  }
}

bool ReferenceProcessor::has_pending() {
  MutexLock lock(mutex_);
  return pending_;
}

Ref ReferenceProcessor::take_pending() {
  MutexLock lock(mutex_);
  Ref taken = load_root(&pending_);
  keep_alive(taken);
  pending_ = nullptr;
  return taken;
}

void ReferenceProcessor::wait_for_pending(Thread& self) {
  SafeRegion safe(self);
  MutexLock lock(mutex_);
  while (!pending_) became_pending_.wait(mutex_);
}

void ReferenceProcessor::visit_strong(FunctionRef<void(Ref*)> visit) {
  MutexLock lock(mutex_);
  visit(&pending_);
}

}  // namespace weft
