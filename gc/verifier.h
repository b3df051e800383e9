// An independent check of the heap, for -XX:+VerifyBeforeGC and -XX:+VerifyAfterGC. It parses every region and finds
// the slots from the classes by itself, sharing no scanning code with the collections.
#pragma once

#include <string>

#include "gc/encoding.h"
#include "gc/regions.h"
#include "gc/roots.h"

namespace weft {

// What one collector requires beyond a sound graph. Each returns what is wrong, or null.
class HeapInvariants {
 public:
  virtual ~HeapInvariants() = default;
  // Found unreachable and not yet removed, so its slots may refer to anything.
  virtual bool is_known_dead(Ref object) const = 0;
  // An object or a filler.
  virtual const char* check_block(Ref block, size_t size) const = 0;
  virtual const char* check_reference(Ref holder, const NarrowRef* slot, Ref target) const = 0;
  virtual const char* check_loader_root(const LoaderData& data, Ref target) const = 0;
};

// In a pause, with every allocation buffer closed. Describes the first fault, or is empty if:
// - every region parses up to its top, into fillers and objects of loaded classes;
// - every slot of every object that is not known to be dead, and every root is null or the start of an object;
// - `invariants` hold.
std::string find_heap_fault(const Regions& regions, const Roots& roots, const HeapInvariants& invariants);

// In a pause: traces the heap again, reading fields with `read`, and describes the first strongly reachable object or
// loader that is unmarked. Empty if there is none.
std::string find_marking_fault(const Regions& regions, const Roots& roots, FunctionRef<bool(Ref)> is_unmarked,
                               FunctionRef<bool(const LoaderData&)> is_loader_unmarked,
                               FunctionRef<Ref(Ref holder, size_t offset)> read);
// The same where a load changes nothing.
std::string find_marking_fault(const Regions& regions, const Roots& roots, FunctionRef<bool(Ref)> is_unmarked);

}  // namespace weft
