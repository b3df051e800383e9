#include "gc/z/forwarding.h"

#include <cstring>

#include "gc/z/layout.h"

namespace weft::z {
namespace {

constexpr size_t kBlocksPerSlice = kSliceSize / kBlockSize;

void copy_live_runs(std::byte* to, const std::byte* from, uint64_t live, size_t size) {
  for (std::byte* end = to + size; to < end;) {
    int gap = std::countr_zero(live), words = std::countr_one(live >> gap);
    from += static_cast<size_t>(gap) * kObjectAlignment;
    live = live >> gap >> 1 >> (words - 1);
    // The last run takes what reaches beyond the block.
    size_t bytes = live != 0 ? static_cast<size_t>(words) * kObjectAlignment : static_cast<size_t>(end - to);
    std::memcpy(to, from, bytes);
    to += bytes;
    from += bytes;
  }
}

// It reads the source, which stands still. Whatever is stored in the copy passes the barrier.
void remember_young_references(std::byte* copy, std::byte* source, uint64_t live) {
  RememberedSet::Adder remembered;
  for_each_live_object(source, live, [&](Ref object, const Class& klass) {
    ptrdiff_t distance = (copy + live_bytes_before(object, live) - bytes_of(object)) / ptrdiff_t{sizeof(ColoredRef)};
    for_each_slot<ColoredRef>(object, klass, [&](const ColoredRef* slot) {
      if (has_color(*slot, kYoungColors)) remembered.add(slot + distance);
    });
  });
}

}  // namespace

Forwarding::Forwarding(Region& region, size_t region_size, const LiveMap& live, Space& target)
    : bottom_(region.bottom),
      blocks_(std::make_unique<Block[]>(region_size / kBlockSize)),
      region_(region),
      target_(target),
      users_(region_size / kSliceSize) {
  for (size_t i = 0; i < region_size / kBlockSize; ++i) blocks_[i].live = live.bits_of_block(bottom_ + i * kBlockSize);
}

std::span<std::byte> Forwarding::allocate(size_t least, size_t most) {
  std::span<std::byte> memory = target_.allocate(least, most);
  if (memory.empty()) fatal("relocation has used up the heap's spare address space");
  return memory;
}

std::byte* Forwarding::copy(Block& block, std::byte* to, size_t size) {
  copy_live_runs(to, source_of(block), block.live, size);
  std::byte* winner = block.copy.publish(to);
  if (winner == to && is_old_at(to)) remember_young_references(to, source_of(block), block.live);
  return winner;
}

std::byte* Forwarding::copy_for_barrier(Block& block) {
  // Pairs with leave(): whoever finds no user finds the copy.
  size_t users = users_.load(std::memory_order_acquire);
  do {
    if (users == 0) return block.copy.load_acquire();
  } while (!users_.compare_exchange_weak(users, users + 1, std::memory_order_acquire));
  size_t size = live_bytes_of(source_of(block), block.live);
  std::byte* winner = copy(block, allocate(size, size).data(), size);
  leave();
  return winner;
}

void Forwarding::copy_slice(std::byte* slice) {
  struct Pending {
    Block* block;
    size_t size;
  };
  std::array<Pending, kBlocksPerSlice> storage;
  size_t count = 0, total = 0;
  for (Block& block : std::span(&block_of(slice), kBlocksPerSlice)) {
    if (block.live == 0 || block.copy.load_acquire()) continue;
    __builtin_prefetch(source_of(block) + static_cast<size_t>(std::countr_zero(block.live)) * kObjectAlignment);
    storage[count++].block = &block;
  }
  std::span pending(storage.data(), count);
  for (auto& [block, size] : pending) total += size = live_bytes_of(source_of(*block), block->live);

  std::span<std::byte> buffer;
  for (auto [block, size] : pending) {
    if (buffer.size() < size) buffer = allocate(size, total);
    total -= size;
    if (copy(*block, buffer.data(), size) == buffer.data()) buffer = buffer.subspan(size);
  }
  leave();
}

void Forwarding::leave() {
  // Pairs with itself: every reader of the region has finished before the last one frees it.
  if (users_.fetch_sub(1, std::memory_order_acq_rel) == 1) Layout::current->release(region_);
}

}  // namespace weft::z
