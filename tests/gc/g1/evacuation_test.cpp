#include "tests/gc/test_heap.h"

namespace weft {
namespace {

using EvacuationTest = HeapTest;

TEST_F(EvacuationTest, MovesLiveObjectsWithTheirLockWordsAndFreesTheRest) {
  start();
  Rooted kept(self_, chain(1000));
  store_field<Ref>(kept.get(), right_offset(), kept.get());
  kept.get()->lock_word.store_relaxed(0xabcd'ef01);
  chain(100'000);
  Ref before = kept.get();
  EXPECT_EQ(collect_young().kept_young[0], 1000 * node_->instance_size);
  EXPECT_NE(kept.get(), before);
  EXPECT_TRUE(is_chain(kept.get(), 1000));
  EXPECT_EQ(load_field<Ref>(kept.get(), right_offset()), kept.get());
  EXPECT_EQ(kept.get()->lock_word.load_relaxed(), 0xabcd'ef01);
  EXPECT_LE(heap_->used_bytes(), region_size());
}

TEST_F(EvacuationTest, PromotesAtTheTenuringThreshold) {
  flags.MaxTenuringThreshold = 3;
  start();
  Rooted kept(self_, node(1));
  for (int age = 0; age < 3; ++age) {
    collect_young();
    EXPECT_EQ(kind_of(kept.get()), RegionKind::kSurvivor);
  }
  collect_young();
  EXPECT_EQ(kind_of(kept.get()), RegionKind::kOld);
}

TEST_F(EvacuationTest, CardStaysDirtyOnlyWhileItsTargetIsYoung) {
  flags.MaxTenuringThreshold = 1;
  start();
  Rooted table(self_, references(1'000'000));
  collect_full();
  auto card = [&] { return *card_of(address_in<NarrowRef>(table.get(), element_offset<Ref>(777'777))); };
  Ref young = node(5);
  store_element<Ref>(table.get(), 777'777, young);
  collect_young();
  EXPECT_EQ(card(), kDirtyCard);
  collect_young();
  EXPECT_EQ(card(), kCleanCard);
  EXPECT_EQ(number_of(load_element<Ref>(table.get(), 777'777)), 5);
}

TEST_F(EvacuationTest, LooksAtNoCleanCardOfALargeArray) {
  start();
  flags.VerifyAfterGC = false;
  Rooted table(self_, references(1'000'000));
  collect_full();
  Ref seen = node(1), unseen = node(2);
  store_element<Ref>(table.get(), 5000, seen);
  *address_in<NarrowRef>(table.get(), element_offset<Ref>(5200)) = encode(unseen);
  EXPECT_EQ(collect_young().kept_young[0], node_->instance_size);
}

TEST_F(EvacuationTest, CopiesEveryElementOfArraysAroundTheChunkSize) {
  start();
  for (int64_t length : {511, 512, 513, 1024, 1025, 30'001, 100'000}) {
    Rooted array(self_, references(length));
    for (int64_t i = 0; i < length; ++i) {
      Ref element = node(i);
      store_element<Ref>(array.get(), i, element);
    }
    collect_young();
    for (int64_t i = 0; i < length; ++i) ASSERT_EQ(number_of(load_element<Ref>(array.get(), i)), i);
  }
}

TEST_F(EvacuationTest, LeavesAPinnedObjectUntilItsLastPinIsGone) {
  start();
  Rooted pinned(self_, chain(50'000));
  Ref address = pinned.get();
  heap_->pin(address);
  heap_->pin(address);
  EXPECT_TRUE(collect_young().met_pinned_object);
  heap_->unpin(address);
  collect_young();
  EXPECT_EQ(pinned.get(), address);
  heap_->unpin(address);
  EXPECT_FALSE(collect_young().met_pinned_object);
  EXPECT_NE(pinned.get(), address);
  EXPECT_TRUE(is_chain(pinned.get(), 50'000));
}

TEST_F(EvacuationTest, LosesNothingWhenThereIsNoRoomForCopies) {
  start(8 * kMiB);
  Rooted kept(self_, chain(100'000));
  kept.get()->lock_word.store_relaxed(99);
  Rooted ballast(self_, bytes(heap_->max_bytes() - heap_->used_bytes() - 3 * region_size()));
  ASSERT_EQ(kind_of(kept.get()), RegionKind::kEden);
  EXPECT_TRUE(collect_young().ran_out_of_room);
  EXPECT_TRUE(collect_young().ran_out_of_room);
  EXPECT_TRUE(is_chain(kept.get(), 100'000));
  EXPECT_EQ(kept.get()->lock_word.load_relaxed(), 99U);
}

TEST_F(EvacuationTest, FreesAHumongousArrayOnceNoOldObjectHoldsIt) {
  start();
  Rooted holder(self_, node(0));
  collect_full();
  Ref array = bytes(3 * kMiB);
  store_field<Ref>(holder.get(), kLeft, array);
  for (int pause = 0; pause < 3; ++pause) collect_young();
  EXPECT_EQ(kind_of(array), RegionKind::kHumongous);
  store_field<Ref>(holder.get(), kLeft, nullptr);
  collect_young();
  EXPECT_EQ(g1_heap().regions().count(RegionKind::kHumongous), 0U);
}

TEST_F(EvacuationTest, DeadHumongousArrayKeepsNoElementAlive) {
  start();
  Rooted array(self_, references(200'000));
  Ref element = node(1);
  store_element<Ref>(array.get(), 199'999, element);
  array.set(nullptr);
  collect_young();
  EXPECT_EQ(heap_->used_bytes(), 0U);
}

TEST_F(EvacuationTest, HumongousGarbageNeedsNoFullCollectionAndComesBackZeroed) {
  start();
  int64_t created = heap_->last_full_collection_nanos();
  for (int i = 0; i < 50; ++i) {
    Ref array = bytes(3 * kMiB);
    ASSERT_EQ(load_element<int8_t>(array, 3 * kMiB - 1), 0);
    store_element<int8_t>(array, 3 * kMiB - 1, 1);
  }
  EXPECT_EQ(heap_->last_full_collection_nanos(), created);
}

TEST_F(EvacuationTest, SkipsALoaderOnceItsRootsAreOld) {
  flags.MaxTenuringThreshold = 1;
  start();
  Ref* root = boot_->add_root(node(3));
  collect_young();
  EXPECT_TRUE(boot_->may_hold_young);
  collect_young();
  EXPECT_FALSE(boot_->may_hold_young);
  EXPECT_EQ(number_of(*root), 3);
}

TEST_F(EvacuationTest, BufferGrowsWithUseAndShrinksAtPauses) {
  start();
  auto buffer_size = [&] { return static_cast<size_t>(self_.tlab.end - self_.tlab.start); };
  node(0);
  EXPECT_LT(buffer_size(), 4 * kKiB);
  chain(6000);
  EXPECT_GT(buffer_size(), 32 * kKiB);
  for (int pause = 0; pause < 3; ++pause) collect_young();
  node(0);
  EXPECT_LT(buffer_size(), 4 * kKiB);
}

TEST_F(EvacuationTest, StressModeMovesYoungAndOldObjectsAndTrapsStaleReferences) {
  flags.StressMoveInterval = 1;
  start();
  Rooted old(self_, node(1));
  collect_full();
  Rooted young(self_, node(2));
  Ref old_address = old.get(), young_address = young.get();
  node(3);
  EXPECT_EQ(number_of(old.get()) + number_of(young.get()), 3);
  for (Ref stale : {old_address, young_address}) {
    // The kernel reports an unreadable address without a signal.
    EXPECT_EQ(access(reinterpret_cast<const char*>(stale), F_OK), -1);
    EXPECT_EQ(errno, EFAULT);
  }
}

}  // namespace
}  // namespace weft
