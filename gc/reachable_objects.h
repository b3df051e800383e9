// The objects of any collector's heap, for histograms and dumps. They are found by tracing through gc/access.h on one
// thread, with marks of their own, so a collection that is under way is not disturbed. Everything here is for use
// inside one at_safepoint.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/function_ref.h"
#include "gc/heap.h"

namespace weft {

// What is strongly reachable, and the referents that the collector has not given up.
class ReachableObjects {
 public:
  explicit ReachableObjects(Heap& heap);

  // By ascending address.
  void for_each(FunctionRef<void(Ref)> visit) const;

 private:
  void reach(Ref object);
  void reach_loader(LoaderData* data);
  void reach_fields(Ref object, std::span<const ReferenceRun> runs);
  void scan(Ref object);

  // A bit for each possible object, in pieces, as a heap may be scattered over terabytes.
  std::unordered_map<uintptr_t, std::vector<uint64_t>> marks_;
  std::unordered_set<LoaderData*> loaders_;
  std::vector<Ref> unscanned_;
};

// A reference field as the trace sees it: null for the collector's own link in a Reference, and for a dead referent.
Ref load_traced_field(Ref object, size_t offset);

// The roots that belong to no thread and no loader. None is null.
void for_each_global_root(Heap& heap, FunctionRef<void(Ref)> visit);

}  // namespace weft
