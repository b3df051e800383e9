// One bit for each word of the heap, set for every word of a live object. Counting bits then gives live sizes and
// addresses after compaction without touching the objects. gc/z/block.h marks fewer words.
#pragma once

#include <bit>

#include "gc/side_table.h"
#include "memory_model/access_mode.h"
#include "objects/object.h"

namespace weft {

// Relaxed throughout: a bit only elects the worker that scans an object, and the join publishes the map.
class LiveMap {
 public:
  // The heap that one word of the map covers.
  static constexpr int kBlockShift = 9;
  static constexpr size_t kBlockSize = size_t{1} << kBlockShift;

  explicit LiveMap(std::span<std::byte> heap) : words_(heap) {}

  uint64_t bits_of_block(const void* address) const { return load<AccessMode::kPlain>(words_.entry(address)); }
  bool is_live(const void* address) const { return bits_of_block(address) >> bit_of(address) & 1; }

  // False if the object was marked already.
  bool mark(Ref object, size_t size, bool is_alone) {
    uint64_t* word = words_.entry(object);
    size_t first = bit_of(object), end = first + size / kObjectAlignment;
    if (set_bits(word, bits_below(end) & ~uint64_t{0} << first, is_alone) >> first & 1) return false;
    while (end > kWordBits) {
      end -= kWordBits;
      set_bits(++word, bits_below(end), is_alone || end >= kWordBits);
    }
    return true;
  }

  size_t live_bytes_of_block(const void* address) const { return bytes_for(bits_of_block(address)); }
  size_t live_bytes_before_in_block(const void* address) const {
    return bytes_for(bits_of_block(address) & ((uint64_t{1} << bit_of(address)) - 1));
  }

  // The first such word in [from, limit), or `limit`.
  std::byte* next_live(std::byte* from, std::byte* limit) const { return next_differing(0, from, limit); }
  std::byte* next_dead(std::byte* from, std::byte* limit) const { return next_differing(~uint64_t{0}, from, limit); }

  void clear(const std::byte* start, const std::byte* end) { words_.clear(start, end); }

 private:
  static constexpr size_t kWordBits = 64;

  static size_t bit_of(const void* address) {
    return reinterpret_cast<uintptr_t>(address) / kObjectAlignment % kWordBits;
  }
  static uint64_t bits_below(size_t end) { return end >= kWordBits ? ~uint64_t{0} : (uint64_t{1} << end) - 1; }
  static size_t bytes_for(uint64_t bits) { return static_cast<size_t>(std::popcount(bits)) * kObjectAlignment; }
  static uint64_t set_bits(uint64_t* word, uint64_t bits, bool is_alone) {
    if (!is_alone) return std::atomic_ref(*word).fetch_or(bits, std::memory_order_relaxed);
    uint64_t before = load<AccessMode::kPlain>(word);
    store<AccessMode::kPlain>(word, before | bits);
    return before;
  }

  std::byte* next_differing(uint64_t skipped, std::byte* from, std::byte* limit) const {
    for (; from < limit; from += (kWordBits - bit_of(from)) * kObjectAlignment) {
      if (uint64_t bits = (bits_of_block(from) ^ skipped) >> bit_of(from)) {
        return std::min(from + static_cast<size_t>(std::countr_zero(bits)) * kObjectAlignment, limit);
      }
    }
    return limit;
  }

  SideTable<uint64_t, kBlockShift> words_;
};

}  // namespace weft
