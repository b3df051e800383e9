// What becomes of a generation's regions after a marking. Each is freed, evacuated, promoted where it is, or left.
//
//   1. The constructor chooses, and builds the forwarding tables.
//   2. begin() makes the generation's references bad, in a pause. From then on barriers copy what they need.
//   3. settle() frees the empty regions, and the collector updates the roots.
//   4. The rest is done in slices, by any thread. Only now can an evacuated region be freed.
//
// It must last until the generation's next marking has ended, since it owns the tables.
#pragma once

#include "gc/parallel.h"
#include "gc/z/layout.h"

namespace weft::z {

struct RelocationPlan {
  double densest;             // A region is evacuated if less than this share of it is live.
  size_t most_copied;         // In bytes.
  size_t least_gain = 0;      // If evacuation would free less, nothing is moved.
  bool promotes_all = false;  // Otherwise objects are promoted when they survive for the second time.
};

// In bytes.
struct Survival {
  size_t live = 0, copied = 0;
  size_t survivors = 0, survivors_live = 0;  // Of the young objects that had survived before.
  bool is_cut_short = false;                 // More would have been freed but for RelocationPlan::most_copied.
};

class Relocation final : public SharedWork {
 public:
  // Whatever takes the thread polls.
  Relocation(Thread& self, Layout& heap, Generation generation, std::span<const uint32_t> live_bytes,
             const RelocationPlan& plan);
  // Before it is replaced.
  void drop_tables(Thread& self);

  const Survival& survival() const { return survival_; }
  bool moves_objects() const { return !forwardings_.empty(); }
  bool moves(Ref object) const { return regions_.forwardings.of(object); }

  void begin();
  void settle(Thread& self);
  bool work(FunctionRef<bool()> must_stop) override;
  bool is_drained() override;

 private:
  struct Member {
    Region* region;
    size_t live;
    bool is_promoted;
    Forwarding* forwarding = nullptr;
  };

  void evacuate_sparsest(Thread& self, std::span<Member*> sparse, const RelocationPlan& plan);
  void keep(Member& member);
  void do_slice(const Member& member, std::byte* slice);

  Layout& heap_;
  RegionsOfGeneration& regions_;
  Survival survival_;
  std::vector<Region*> empty_;
  std::vector<Member> members_;
  std::vector<std::unique_ptr<Forwarding>> forwardings_;
  // A member, and one of its regions that has work left. Those that free memory soonest come first.
  std::vector<std::pair<const Member*, std::byte*>> parts_;
  std::atomic<size_t> slices_begun_ = 0, slices_done_ = 0;
};

}  // namespace weft::z
