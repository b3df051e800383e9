#include "gc/z/marker.h"

#include "gc/marker_loop.h"

namespace weft::z {
namespace {

class ColoredMarker final : public MarkerLoop<ColoredMarker, ColoredRef> {
 public:
  // An old marking passes over young colors: the young one that began with it has reached what they lead to.
  ColoredMarker(const Marking& marking, Layout& heap)
      : MarkerLoop(marking),
        heap_(heap),
        followed_(marking.older ? kYoungColors | kOldColors : heap.of(snapshot_.generation).both_colors()),
        live_bytes_(heap.regions.capacity()) {}

  [[gnu::always_inline]] Ref follow(ColoredRef* slot) const {
    ColoredRef reference = load<AccessMode::kPlain>(slot);
    if (!has_color(reference, followed_)) return nullptr;
    return has_color(reference, colors->bad) ? heal(slot, reference) : address_of(reference);
  }

  [[gnu::always_inline]] bool set_mark(Ref object, size_t size) {
    if (!snapshot_.live.mark(object, marked_size(object, size), is_alone)) return false;
    live_bytes_[heap_.regions.index_of(object)] += static_cast<uint32_t>(std::min(size, heap_.regions.region_size()));
    return true;
  }

  // A chunk of remembered slots. Their holders may be dead, so an old object that they lead to is no root.
  size_t perform_own(Task task) {
    std::array<ColoredRef*, RememberedSet::kSlotsPerChunk> slots;
    size_t count = heap_.remembered.take_previous(reinterpret_cast<std::byte*>(task - kOwnTaskTag), slots);
    RememberedSet::Adder still_young;
    for (ColoredRef* slot : std::span(slots.data(), count)) {
      ColoredRef reference = load<AccessMode::kPlain>(slot);
      if (!has_color(reference, kYoungColors)) continue;
      Ref object = has_color(reference, colors->bad) ? heal(slot, reference) : address_of(reference);
      if (!is_young_at(object)) continue;
      still_young.add(slot);
      reach(object);
    }
    return count;
  }

  std::span<const uint32_t> live_bytes() const { return live_bytes_; }

 private:
  Layout& heap_;
  const uint8_t followed_;
  std::vector<uint32_t> live_bytes_;
};

}  // namespace

std::unique_ptr<Marker> make_marker(const Marking& marking, Layout& heap) {
  return std::make_unique<ColoredMarker>(marking, heap);
}

void reach_remembered_slots(Marker& marker, const RememberedSet& remembered) {
  remembered.for_each_previous_chunk(
      [&](std::byte* chunk) { marker.queue.push(reinterpret_cast<Task>(chunk) + kOwnTaskTag); });
}

std::vector<uint32_t> live_bytes_by_region(MarkerPool& pool) {
  std::vector<uint32_t> sums;
  for (const Marker* marker : pool.markers()) {
    std::span<const uint32_t> counted = static_cast<const ColoredMarker*>(marker)->live_bytes();
    sums.resize(counted.size());
    for (size_t i = 0; i < counted.size(); ++i) sums[i] += counted[i];
  }
  return sums;
}

}  // namespace weft::z
