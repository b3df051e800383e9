#include "gc/bulk_chunks.h"

#include <thread>

#include "tests/gc/test_heap.h"

namespace weft {
namespace {

using BulkChunksTest = HeapTest;

TEST_F(BulkChunksTest, LetsACollectionMoveTheObjectsBetweenChunks) {
  start();
  Rooted source(self_, node(1));
  Rooted target(self_, node(2));
  Ref first_address = source.get();
  std::thread collector;
  size_t covered = 0;
  auto step = [&](Ref from, Ref to, size_t offset, size_t size) -> Result<> {
    EXPECT_EQ(offset, covered);
    EXPECT_TRUE(from == source.get() && to == target.get());
    EXPECT_EQ(from == first_address, offset == 0);
    covered += size;
    if (offset > 0) return {};
    collector = std::thread([&] {
      AttachedThread attached;
      g1_heap().collect_young(attached);
    });
    while (!self_.poll_requested()) std::this_thread::yield();
    return {};
  };
  EXPECT_TRUE(for_each_bulk_chunk(self_, source.get(), target.get(), kBulkBytesBetweenPolls + 8, false, step).ok());
  EXPECT_EQ(covered, kBulkBytesBetweenPolls + 8);
  SafeRegion safe(self_);
  collector.join();
}

}  // namespace
}  // namespace weft
