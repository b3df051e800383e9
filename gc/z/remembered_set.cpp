#include "gc/z/remembered_set.h"

#include <bit>
#include <cstring>

namespace weft::z {

RememberedSet::RememberedSet(std::span<std::byte> heap) : heap_(heap) { flip(); }

void RememberedSet::flip() {
  std::swap(current_, previous_);
  colors->remembered_words = current_->words.entry(nullptr);
  colors->remembered_summary = current_->summary.entry(nullptr);
}

bool RememberedSet::contains(const ColoredRef* slot) const {
  size_t bit = reinterpret_cast<uintptr_t>(slot) / sizeof(ColoredRef) % 64;
  return *current_->summary.entry(slot) && (*current_->words.entry(slot) >> bit & 1);
}

void RememberedSet::clear(std::byte* start, std::byte* end) {
  for (std::byte* chunk = start; chunk < end; chunk += kChunkSize) {
    if (*current_->summary.entry(chunk) == 0) continue;
    *current_->summary.entry(chunk) = 0;
    current_->words.clear(chunk, chunk + kChunkSize);
  }
}

void RememberedSet::for_each_previous_chunk(FunctionRef<void(std::byte*)> visit) const {
  const uint8_t* first = previous_->summary.entry(heap_.data());
  const uint8_t* end = first + (heap_.size() >> kChunkShift);
  for (const uint8_t* at = first; (at = static_cast<const uint8_t*>(std::memchr(at, 1, end - at))); ++at)
    visit(heap_.data() + (static_cast<size_t>(at - first) << kChunkShift));
}

size_t RememberedSet::take_previous(std::byte* chunk, std::span<ColoredRef*, kSlotsPerChunk> slots) {
  size_t count = 0;
  *previous_->summary.entry(chunk) = 0;
  for (std::byte* block = chunk; block < chunk + kChunkSize; block += size_t{1} << kWordShift) {
    for (uint64_t bits = std::exchange(*previous_->words.entry(block), 0); bits != 0; bits &= bits - 1)
      __builtin_prefetch(slots[count++] = reinterpret_cast<ColoredRef*>(block) + std::countr_zero(bits));
  }
  return count;
}

}  // namespace weft::z
