#include "gc/z/relocation.h"

#include <algorithm>

namespace weft::z {
namespace {

size_t filled_bytes(Region& first) { return static_cast<size_t>(first.run().back().top.load_relaxed() - first.bottom); }

bool has_survived(const Region& region) {
  return region.humongous_head ? region.youth == 1 : region.kind == RegionKind::kSurvivor;
}

}  // namespace

Relocation::Relocation(Thread& self, Layout& heap, Generation generation, std::span<const uint32_t> live_bytes,
                       const RelocationPlan& plan)
    : heap_(heap), regions_(heap.of(generation)) {
  const size_t region_size = heap.regions.region_size();
  for (Region* region : regions_.snapshot.members()) {
    size_t live = live_bytes[heap.regions.index_of(region->bottom)];
    if (region->humongous_head && live > 0) live = filled_bytes(*region);
    bool is_survivor = generation == kYoungGeneration && has_survived(*region);
    survival_.live += live;
    if (is_survivor) {
      survival_.survivors += filled_bytes(*region);
      survival_.survivors_live += live;
    }
    if (live == 0 && !region->is_pinned())
      empty_.push_back(region);
    else
      members_.push_back({region, live, is_survivor || (generation == kYoungGeneration && plan.promotes_all)});
  }

  std::vector<Member*> sparse;
  for (Member& member : members_) {
    // A tail that no object fitted is no garbage: a copy would leave another.
    auto basis = static_cast<double>(std::max(filled_bytes(*member.region), region_size * 2 / 3));
    if (!member.region->humongous_head && !member.region->is_pinned() &&
        static_cast<double>(member.live) < plan.densest * basis) {
      sparse.push_back(&member);
    }
  }
  evacuate_sparsest(self, sparse, plan);
}

void Relocation::evacuate_sparsest(Thread& self, std::span<Member*> sparse, const RelocationPlan& plan) {
  const size_t region_size = heap_.regions.region_size();
  std::ranges::sort(sparse, {}, &Member::live);
  size_t count = 0, copied = 0;
  for (; count < sparse.size() && copied + sparse[count]->live <= plan.most_copied; ++count)
    copied += sparse[count]->live;
  if (count * region_size - copied < plan.least_gain) return;
  survival_.copied = copied;
  survival_.is_cut_short = count < sparse.size();
  for (Member* member : sparse.first(count)) {
    Region& region = *member->region;
    Space& target = member->is_promoted || is_old_at(region.bottom) ? heap_.old_space : heap_.survivor_space;
    forwardings_.push_back(std::make_unique<Forwarding>(region, region_size, heap_.live, target));
    member->forwarding = forwardings_.back().get();
    regions_.forwardings.set(region.bottom, member->forwarding);
    parts_.emplace_back(member, region.bottom);
    self.poll();
  }
}

void Relocation::drop_tables(Thread& self) {
  for (; !forwardings_.empty(); self.poll()) {
    regions_.forwardings.set(forwardings_.back()->region().bottom, nullptr);
    forwardings_.pop_back();
  }
}

// The number of members has a bound, whatever the size of the heap.
void Relocation::begin() {
  bool promotes_in_place = false;
  for (Member& member : members_) {
    // JNI may have pinned it since it was chosen.
    if (member.forwarding && member.region->is_pinned()) {
      member.forwarding = nullptr;
      regions_.forwardings.set(member.region->bottom, nullptr);
    }
    if (member.forwarding || !member.is_promoted) continue;
    heap_.promote(*member.region);
    promotes_in_place = true;
  }
  if (promotes_in_place || moves_objects()) heap_.flip_colors(regions_.snapshot.generation);
}

void Relocation::settle(Thread& self) {
  regions_.snapshot.forget_all();
  for (Region* first : empty_) {
    heap_.remembered.clear(first->bottom, heap_.regions.end_of(first->run().back()));
    heap_.release(*first);
    self.poll();
  }
  std::erase_if(parts_, [](const auto& part) { return !part.first->forwarding; });
  for (Member& member : members_) {
    if (!member.forwarding) keep(member);
    self.poll();
  }
}

void Relocation::keep(Member& member) {
  Region& first = *member.region;
  bool is_old = is_old_at(first.bottom);
  if (first.humongous_head)
    first.youth = is_old ? 0 : 1;
  else
    heap_.regions.reassign(first, is_old ? RegionKind::kOld : RegionKind::kSurvivor, first.top.load_relaxed());
  (is_old ? heap_.old : heap_.young).add_arrival(first);
  heap_.trim(first);
  bool has_slots_throughout =
      member.is_promoted && first.humongous_head && object_at(first.bottom)->klass()->shape != Shape::kPrimitiveArray;
  for (const Region& region : has_slots_throughout ? first.run() : first.run().first(1))
    parts_.emplace_back(&member, region.bottom);
}

void Relocation::do_slice(const Member& member, std::byte* slice) {
  std::byte* end = slice + kSliceSize;
  if (member.forwarding) {
    heap_.live.clear(slice, end);
    heap_.remembered.clear(slice, end);
    return member.forwarding->copy_slice(slice);
  }
  if (member.is_promoted) {
    // Relaxed: whatever has been stored since the pause has passed the barrier.
    RememberedSet::Adder remembered;
    auto remember_if_young = [&](const ColoredRef* slot) {
      if (has_color(load<AccessMode::kPlain>(slot), kYoungColors)) remembered.add(slot);
    };
    if (Ref object = object_at(member.region->bottom); member.region->humongous_head) {
      for_each_slot_within<ColoredRef>(object, *object->klass(), slice, end, remember_if_young);
    } else {
      for (std::byte* block = slice; block < end; block += kBlockSize) {
        for_each_live_object(block, heap_.live.bits_of_block(block), [&](Ref live, const Class& klass) {
          for_each_slot<ColoredRef>(live, klass, remember_if_young);
        });
      }
    }
  }
  if (!member.region->humongous_head || slice == member.region->bottom) heap_.live.clear(slice, end);
}

bool Relocation::work(FunctionRef<bool()> must_stop) {
  const size_t per_part = heap_.regions.region_size() / kSliceSize, total = parts_.size() * per_part;
  size_t done = 0;
  // Relaxed: it only hands out numbers.
  while (slices_begun_.load(std::memory_order_relaxed) < total) {
    size_t number = slices_begun_.fetch_add(1, std::memory_order_relaxed);
    if (number >= total) break;
    auto [member, bottom] = parts_[number / per_part];
    do_slice(*member, bottom + number % per_part * kSliceSize);
    ++done;
    if (must_stop()) break;
  }
  // Pairs with is_drained(): publishes the cleared marks.
  slices_done_.fetch_add(done, std::memory_order_release);
  return done > 0;
}

bool Relocation::is_drained() {
  return slices_done_.load(std::memory_order_acquire) == parts_.size() * (heap_.regions.region_size() / kSliceSize);
}

}  // namespace weft::z
