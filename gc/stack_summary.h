// Lets a pause skip the parts of a stack that have not run since the last one and refer to nothing that it moves.
//
// A stack is divided into segments of consecutive frames, each with the set of regions that it refers to. The newest
// frame of a segment carries a mark, its watermark, which the frame wipes out by the mere act of running again. So the
// first marked frame that a walk meets shows that nothing older has changed, and returns and exceptions need no
// barrier.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "threads/thread.h"

namespace weft {

// How one pause treats roots. Regions are named by any small number.
struct RootMover {
  FunctionRef<bool(uint32_t region)> is_collected;
  // Keeps the object, which is not null, alive. Returns where it is from now on.
  FunctionRef<Ref(Ref)> move;
  FunctionRef<uint32_t(Ref)> region_of;
  // Otherwise the constants of compiled code are only kept alive, and their owner updates them.
  bool updates_constants = false;
};

class StackSummary {
 public:
  // For a stopped thread: updates every root of `thread` that can be in a collected region, and keeps the constants of
  // its compiled frames alive.
  void update_roots(Thread& thread, const RootMover& mover);

 private:
  using RegionSet = std::vector<uint32_t>;  // Ascending.
  struct Segment {
    FrameLink newest;
    RegionSet regions;
  };

  std::vector<FrameLink> find_changed_frames(const Thread& thread);

  std::vector<Segment> segments_;  // Oldest first.
  RegionSet all_regions_;          // With those of the roots that are in no segment.
  bool is_complete_ = false;
};

}  // namespace weft
