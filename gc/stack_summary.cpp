#include "gc/stack_summary.h"

#include <algorithm>

#include "objects/root.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr size_t kFramesPerSegment = 64;

bool mark_frame(FrameLink frame) {
  if (!frame.is_interpreted()) return CompiledFrame(frame.return_slot()).mark();
  frame.interpreted()->is_marked = 1;
  return true;
}
bool is_frame_marked(FrameLink frame) {
  return frame.is_interpreted() ? frame.interpreted()->is_marked : CompiledFrame(frame.return_slot()).is_marked();
}
// Links name addresses, and newer frames lie lower.
uintptr_t address_of_frame(FrameLink frame) { return std::bit_cast<uintptr_t>(frame); }

bool meets_collected(const std::vector<uint32_t>& regions, const RootMover& mover) {
  return std::ranges::any_of(regions, [&](uint32_t region) { return mover.is_collected(region); });
}

// Updates roots, and gathers the regions that they end up in.
class RootScan {
 public:
  explicit RootScan(const RootMover& mover) : mover_(mover) {}

  void operator()(Ref* root) {
    if (*root) update_root(root, keep(*root));
  }
  void scan(FrameLink link) {
    if (link.is_interpreted()) return visit_frame_roots(link, *this);
    CompiledFrame frame(link.return_slot());
    frame.visit_references(*this);
    if (std::exchange(last_code_, &frame.code()) == &frame.code()) return;
    frame.visit_constants([&](Ref* constant) {
      // Pairs with update_root(), which other threads that run the code may be doing.
      Ref object = load<AccessMode::kAcquireRelease>(constant);
      if (object) object = keep(object);
      if (mover_.updates_constants) update_root(constant, object);
    });
  }
  void include(const std::vector<uint32_t>& regions) {
    regions_.insert(regions_.end(), regions.begin(), regions.end());
  }
  std::vector<uint32_t> take_regions() {
    std::ranges::sort(regions_);
    std::vector<uint32_t> distinct(regions_.begin(), std::unique(regions_.begin(), regions_.end()));
    regions_.clear();
    last_code_ = nullptr;
    return distinct;
  }

 private:
  Ref keep(Ref object) {
    Ref moved = mover_.move(object);
    uint32_t region = mover_.region_of(moved);
    if (regions_.empty() || regions_.back() != region) regions_.push_back(region);
    return moved;
  }

  const RootMover& mover_;
  std::vector<uint32_t> regions_;
  const CompiledCode* last_code_ = nullptr;
};

}  // namespace

// Newest first. Drops the segments that have been returned into.
std::vector<FrameLink> StackSummary::find_changed_frames(const Thread& thread) {
  std::vector<FrameLink> changed;
  for (FrameIterator frames(thread.last_frame); !frames.done(); frames.next()) {
    uintptr_t address = address_of_frame(frames.link());
    while (!segments_.empty() && address_of_frame(segments_.back().newest) <= address) {
      if (address_of_frame(segments_.back().newest) == address && is_frame_marked(frames.link())) return changed;
      segments_.pop_back();
    }
    changed.push_back(frames.link());
  }
  segments_.clear();
  return changed;
}

void StackSummary::update_roots(Thread& thread, const RootMover& mover) {
  if (is_complete_ && !thread.may_have_changed && !meets_collected(all_regions_, mover)) return;
  std::vector<FrameLink> changed = find_changed_frames(thread);
  RootScan scan(mover);
  for (size_t i = 0; i < segments_.size(); ++i) {
    if (!meets_collected(segments_[i].regions, mover)) continue;
    uintptr_t end = i > 0 ? address_of_frame(segments_[i - 1].newest) : 0;
    for (FrameIterator frames(segments_[i].newest); address_of_frame(frames.link()) != end; frames.next())
      scan.scan(frames.link());
    segments_[i].regions = scan.take_regions();
  }

  // The newest frame stays outside the segments: C++ may be working on it. Near it they are short, since a thread
  // that runs will soon return through those.
  size_t length = 0;
  for (size_t i = changed.size(); i-- > 0;) {
    scan.scan(changed[i]);
    if (i == 0 || ++length < std::min(kFramesPerSegment, i) || !mark_frame(changed[i])) continue;
    segments_.push_back({changed[i], scan.take_regions()});
    length = 0;
  }
  visit_roots_outside_frames(thread, scan);
  for (const Segment& segment : segments_) scan.include(segment.regions);
  all_regions_ = scan.take_regions();
  is_complete_ = true;
  thread.may_have_changed = thread.is_running();
}

}  // namespace weft
