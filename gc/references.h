// java.lang.ref. A trace sets aside each active Reference instead of following its referent. When it is done:
//   1. soft and weak references to objects that it did not reach are cleared;
//   2. final references to such objects become inactive, and the trace continues from their referents;
//   3. phantom references to objects that are still not reached are cleared.
// All of those join the pending list, which the Reference Handler thread takes. A Reference first met in step 2 is
// traced as a plain object, and gets its turn in the next collection.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/mutex.h"
#include "gc/heap.h"

namespace weft {

// What one worker has set aside.
class DiscoveredReferences {
 public:
  std::vector<Ref>& of(Shape shape) {
    return lists_[static_cast<size_t>(shape) - static_cast<size_t>(Shape::kSoftReference)];
  }

  // Cleared for step 2.
  bool is_open = true;
  bool takes_all_soft = false;

 private:
  std::array<std::vector<Ref>, 4> lists_;
};

// It is also the root source for the pending list.
class ReferenceProcessor final : public RootSource {
 public:
  explicit ReferenceProcessor(size_t free_bytes);

  // By any worker, once for each Reference whose referent may die. False if the referent must be traced.
  bool discover(Ref reference, Shape shape, DiscoveredReferences& discovered) const;
  // All three steps, in a pause. `locate` gives an object's present address, or null if it has not been reached.
  // `trace_referents` continues the trace from the referent slots of the given references.
  void process(std::span<DiscoveredReferences* const> discovered, FunctionRef<Ref(Ref)> locate,
               FunctionRef<void(std::span<const Ref>)> trace_referents);
  // The parts of that, for one Reference at a time, beside the program. This clears a soft, weak or phantom one unless
  // the program has, and returns whether it did.
  static bool clear_referent(Ref reference, Ref referent);
  static void deactivate_final(Ref reference);
  void add_pending(std::span<const Ref> references);
  // Once all objects are in their places.
  void advance_soft_clock(size_t free_bytes);

  bool has_pending();
  Ref take_pending();
  void wait_for_pending(Thread& self);

  void visit_strong(FunctionRef<void(Ref*)> visit) override;

 private:
  const int64_t start_nanos_;
  // A soft referent is kept if it was used within a second for each free MiB. SoftReference.get() notes the clock.
  int64_t soft_clock_millis_ = 0;
  int64_t soft_lifetime_millis_;

  Mutex mutex_;
  Condition became_pending_;
  Ref pending_ GUARDED_BY(mutex_) = nullptr;
};

}  // namespace weft
