// A colored reference is an object's address shifted up by four bits, one of which is set: its color. Null is zero.
//
// Each generation has two colors, of which one is good. A reference is made with the good color of its object's
// generation. When a generation begins to relocate, its two colors change places, in a pause. A reference of the bad
// color may then be stale, and is looked up in that generation's forwarding tables. Whoever loads one stores the good
// form back, and the generation's next marking does that for all the rest. So:
//   - a thread only ever holds the present address of an object, and nobody writes to a copy that has been left;
//   - equal objects have equal good references;
//   - no live reference is bad when the colors next change places, and the tables can go;
//   - evacuated memory can be reused at once, since the color tells a stale address from a new one;
//   - a young collection leaves the references to old objects alone.
#pragma once

#include "gc/encoding.h"
#include "memory_model/access_mode.h"

namespace weft::z {

inline constexpr int kColorBits = 4;
inline constexpr uint8_t kYoungColors = 0b0011, kOldColors = 0b1100, kFirstBadColors = 0b1010;
// In Colors::reported. Objects are aligned, so no reference has these bits.
inline constexpr uint8_t kReportsAnyStore = 0x10, kHasMarking = 0x20;

// What the barriers read. This and its two tables lie below 2 GiB, where compiled code needs no register for them.
struct Colors {
  uint8_t bad;       // Changes in a pause.
  uint8_t reported;  // The snapshot barrier's switch: a marking wants overwritten references of these colors.
  int region_shift;
  // Both have a byte for each region. Relaxed: a region's are set before anything refers to it, or in a pause.
  uint8_t* good;        // Zero for null.
  uint8_t* is_watched;  // Whether a store needs the barrier: not if no marking has seen the region, and it is young.
  // See gc/z/remembered_set.h. They change in a pause.
  uint64_t* remembered_words;
  uint8_t* remembered_summary;
};

// Null with any other collector.
inline constinit Colors* colors = nullptr;

inline size_t region_number(const void* address) { return heap_offset(address) >> colors->region_shift; }
inline uint8_t good_color_at(const void* address) {
  return load<AccessMode::kPlain>(&colors->good[region_number(address)]);
}
inline bool is_watched(const void* slot) { return load<AccessMode::kPlain>(&colors->is_watched[region_number(slot)]); }
inline bool is_young_at(const void* address) { return good_color_at(address) & kYoungColors; }
inline bool is_old_at(const void* address) { return good_color_at(address) & kOldColors; }

inline bool has_color(ColoredRef reference, uint8_t any_of) { return static_cast<uint8_t>(reference) & any_of; }
inline Ref address_of(ColoredRef reference) {
  return reinterpret_cast<Ref>(static_cast<uintptr_t>(reference) >> kColorBits);
}
inline ColoredRef color(Ref object) {
  return static_cast<ColoredRef>(reinterpret_cast<uintptr_t>(object) << kColorBits | good_color_at(object));
}

}  // namespace weft::z
