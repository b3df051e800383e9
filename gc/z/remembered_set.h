// The slots of old objects that may hold a reference of a young color: a bit for each, and a byte for each chunk that
// has one. There are two such maps. Threads add to the current one; the pause that begins a young marking makes it the
// previous one, which the markers then empty, adding back the slots that still count.
//
// Relaxed throughout: that pause lies between any addition and its reader.
#pragma once

#include <array>

#include "base/function_ref.h"
#include "gc/side_table.h"
#include "gc/z/colors.h"

namespace weft::z {

class RememberedSet {
 public:
  static constexpr int kWordShift = 9, kChunkShift = 15;
  static constexpr size_t kChunkSize = size_t{1} << kChunkShift, kSlotsPerChunk = kChunkSize / sizeof(ColoredRef);

  // Adds neighbouring slots with one atomic instruction. Thread-safe; no safepoint may come within its scope.
  class Adder {
   public:
    ~Adder() { flush(); }
    void add(const ColoredRef* slot) {
      auto address = reinterpret_cast<uintptr_t>(slot);
      if (address >> kWordShift != word_) flush();
      word_ = address >> kWordShift;
      bits_ |= uint64_t{1} << (address / sizeof(ColoredRef) % 64);
    }

   private:
    void flush() {
      uint64_t bits = std::exchange(bits_, 0);
      if (bits == 0 || (~load<AccessMode::kPlain>(colors->remembered_words + word_) & bits) == 0) return;
      std::atomic_ref(colors->remembered_words[word_]).fetch_or(bits, std::memory_order_relaxed);
      store<AccessMode::kPlain>(colors->remembered_summary + (word_ >> (kChunkShift - kWordShift)), uint8_t{1});
    }

    uintptr_t word_ = 0;
    uint64_t bits_ = 0;
  };

  // `colors` has been set.
  explicit RememberedSet(std::span<std::byte> heap);

  bool contains(const ColoredRef* slot) const;
  // For whole chunks that hold nothing live.
  void clear(std::byte* start, std::byte* end);

  // In a pause. The previous map is empty.
  void flip();
  void for_each_previous_chunk(FunctionRef<void(std::byte* chunk)> visit) const;
  // Empties a chunk of the previous map into `slots`, prefetching them. Returns how many there were.
  size_t take_previous(std::byte* chunk, std::span<ColoredRef*, kSlotsPerChunk> slots);

 private:
  struct Map {
    explicit Map(std::span<std::byte> heap) : words(heap), summary(heap) {}
    SideTable<uint64_t, kWordShift> words;
    SideTable<uint8_t, kChunkShift> summary;
  };

  const std::span<std::byte> heap_;
  Map first_{heap_}, second_{heap_};
  Map *current_ = &first_, *previous_ = &second_;
};

}  // namespace weft::z
