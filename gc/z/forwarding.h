// Where the objects of one region have gone. It lies outside the heap, and outlives the region.
//
// Whoever needs a block that has not been copied copies it, and one CAS decides whose copy counts; nobody waits. The
// region has a count of users: one for each slice that the collector has yet to copy, and one for each thread that is
// copying a block. The last to leave frees it, and by then every block has been copied.
#pragma once

#include <memory>

#include "gc/space.h"
#include "gc/z/block.h"

namespace weft::z {

// The unit in which relocation is shared out.
inline constexpr size_t kSliceSize = 64 * kKiB;

class Forwarding {
 public:
  Forwarding(Region& region, size_t region_size, const LiveMap& live, Space& target);

  Region& region() const { return region_; }

  // Thread-safe, as is the next.
  Ref forward(Ref object) {
    Block& block = block_of(bytes_of(object));
    // Pairs with the CAS in copy(): the copy is whole.
    std::byte* copy = block.copy.load_acquire();
    if (!copy) [[unlikely]]
      copy = copy_for_barrier(block);
    return object_at(copy + live_bytes_before(object, block.live));
  }
  // Once for each slice of the region.
  void copy_slice(std::byte* slice);

 private:
  struct Block {
    uint64_t live;
    Shared<std::byte*> copy;
  };

  Block& block_of(const std::byte* address) const {
    return blocks_[static_cast<size_t>(address - bottom_) / kBlockSize];
  }
  std::byte* source_of(const Block& block) const {
    return bottom_ + static_cast<size_t>(&block - blocks_.get()) * kBlockSize;
  }
  std::span<std::byte> allocate(size_t least, size_t most);
  std::byte* copy_for_barrier(Block& block);
  std::byte* copy(Block& block, std::byte* to, size_t size);
  void leave();

  std::byte* const bottom_;
  const std::unique_ptr<Block[]> blocks_;
  Region& region_;
  Space& target_;
  std::atomic<size_t> users_;
};

}  // namespace weft::z
