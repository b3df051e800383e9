#include "objects/loader_data.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "base/flags.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "objects/metaspace.h"
#include "objects/symbol.h"

namespace weft {
namespace {

void unload(LoaderData& data) {
  data.marked = false;
  LoaderData::free_unmarked();
}

bool is_zeroed(const void* block, size_t size) {
  const auto* bytes = static_cast<const uint8_t*>(block);
  return std::all_of(bytes, bytes + size, [](uint8_t byte) { return byte == 0; });
}

TEST(LoaderData, ReusedMemoryIsZeroedLowAndAligned) {
  size_t used_before = metaspace_used_bytes();
  for (int round = 0; round < 3; ++round) {
    LoaderData& data = *LoaderData::create(nullptr, false);
    for (size_t size = 1; size < kMiB; size = size * 3 + round) {
      void* block = data.allocate(size, kClassAlignment);
      auto address = reinterpret_cast<uintptr_t>(block);
      ASSERT_TRUE(block && address + size <= kLowAddressLimit && address % kClassAlignment == 0);
      ASSERT_TRUE(is_zeroed(block, size));
      std::memset(block, 0xff, size);
    }
    unload(data);
    EXPECT_EQ(metaspace_used_bytes(), used_before);
  }
}

TEST(LoaderData, FreedChunksMerge) {
  std::span<std::byte> whole = take_metaspace_chunk(3 * kMiB, MetaspaceLimit::kObserve);
  for (size_t piece : {0, 2, 1}) return_metaspace_chunk(whole.subspan(piece * kMiB, kMiB));
  std::span<std::byte> again = take_metaspace_chunk(3 * kMiB, MetaspaceLimit::kObserve);
  EXPECT_EQ(again.data(), whole.data());
  return_metaspace_chunk(again);
}

TEST(LoaderData, RootsCanBeAddedWhenMetaspaceIsFull) {
  LoaderData& data = *LoaderData::create(nullptr, false);
  flags.MaxMetaspaceSize = metaspace_used_bytes() + 10 * kKiB;
  size_t blocks = 0;
  while (data.allocate(100)) ++blocks;
  EXPECT_GT(blocks, 80U);
  EXPECT_LE(metaspace_used_bytes(), flags.MaxMetaspaceSize);

  std::set<Ref*> roots;
  for (int i = 0; i < 1000; ++i) roots.insert(data.add_root(nullptr));
  flags.MaxMetaspaceSize = 0;
  size_t visited = 0;
  data.visit_roots([&](Ref* root) { visited += roots.erase(root); });
  EXPECT_EQ(visited, 1000U);
  unload(data);
}

TEST(LoaderData, JournaledBlocksCanBeGivenBack) {
  LoaderData& data = *LoaderData::create(nullptr, false);
  size_t used_after_first_round = 0;
  for (int round = 0; round < 100; ++round) {
    LoaderData::Journal journal;
    LoaderData::keep_journal(&journal);
    for (size_t size : {3, 400, 70'000}) std::memset(data.allocate(size), 1, size);
    EXPECT_TRUE(is_zeroed(data.allocate(400, kClassAlignment), 400));
    LoaderData::keep_journal(nullptr);
    for (std::span<std::byte> block : journal) data.deallocate(block.data(), block.size());
    if (round == 0) used_after_first_round = metaspace_used_bytes();
  }
  EXPECT_EQ(metaspace_used_bytes(), used_after_first_round);
  unload(data);
}

TEST(LoaderData, PinnedDataIsNotFreed) {
  bool freed = false;
  LoaderData& data = *LoaderData::create(nullptr, false);
  data.on_free([](void* flag) { *static_cast<bool*>(flag) = true; }, &freed);
  data.pin();
  unload(data);
  ASSERT_FALSE(freed);
  data.unpin();
  unload(data);
  EXPECT_TRUE(freed);
}

TEST(Symbol, LoaderHoldsFewCountsAndReleasesThem) {
  TemporarySymbol watched("asked for again and again");
  LoaderData& data = *LoaderData::create(nullptr, false);
  for (int i = 0; i < 10'000; ++i) ASSERT_EQ(intern(data, watched.get()->view()), watched.get());
  EXPECT_LT(watched.get()->owners, 1000U);
  unload(data);
  EXPECT_EQ(watched.get()->owners, 1U);
}

TEST(Symbol, ThreadsAgreeWhileTheTableGrows) {
  constexpr int kSymbols = 30'000;
  LoaderData& data = *LoaderData::create(nullptr, false);
  std::vector<const Symbol*> results[2];
  auto intern_all = [&](std::vector<const Symbol*>& result) {
    for (int i = 0; i < kSymbols; ++i) {
      TemporarySymbol passing(std::to_string(-i));
      result.push_back(intern(data, std::to_string(i)));
    }
  };
  std::thread other([&] { intern_all(results[1]); });
  intern_all(results[0]);
  other.join();
  EXPECT_EQ(results[0], results[1]);
  for (int i = 0; i < kSymbols; ++i) ASSERT_EQ(results[0][i]->c_str(), std::to_string(i));
  unload(data);
}

}  // namespace
}  // namespace weft
