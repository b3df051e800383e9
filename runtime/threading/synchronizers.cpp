#include "runtime/threading/synchronizers.h"

#include "gc/reachable_objects.h"
#include "runtime/threading/thread_locks.h"

namespace weft {

SynchronizersByOwner find_held_synchronizers() {
  SynchronizersByOwner by_owner;
  ReachableObjects(*the_heap).for_each([&](Ref object) {
    if (Ref owner = owner_of_synchronizer(object)) by_owner[owner].push_back(object);
  });
  return by_owner;
}

}  // namespace weft
