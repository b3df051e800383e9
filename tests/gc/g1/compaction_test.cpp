#include "tests/gc/test_heap.h"

namespace weft {
namespace {

using CompactionTest = HeapTest;

TEST_F(CompactionTest, PacksScatteredSurvivorsOfManySizes) {
  constexpr size_t kCount = 4000;
  auto length_of = [](size_t i) { return 1 + i * i % 3001; };
  start();
  Rooted kept(self_, references(kCount));
  size_t live_bytes = array_size(*reference_array_, kCount);
  for (size_t i = 0; i < kCount; ++i) {
    bytes(i % 700);
    Ref array = bytes(length_of(i));
    store_element<int8_t>(array, length_of(i) - 1, static_cast<int8_t>(i));
    array->lock_word.store_relaxed(static_cast<uint32_t>(i));
    store_element<Ref>(kept.get(), i, array);
    live_bytes += array_size(*byte_array_, length_of(i));
  }
  collect_full();
  EXPECT_LE(heap_->used_bytes(), live_bytes + 2 * region_size());
  for (size_t i = 0; i < kCount; ++i) {
    Ref array = load_element<Ref>(kept.get(), i);
    ASSERT_EQ(load_element<int8_t>(array, length_of(i) - 1), static_cast<int8_t>(i));
    ASSERT_EQ(array->lock_word.load_relaxed(), i);
  }
}

TEST_F(CompactionTest, FollowsALongChainWithoutRecursion) {
  start();
  Rooted head(self_, chain(400'000));
  collect_full();
  EXPECT_TRUE(is_chain(head.get(), 400'000));
}

TEST_F(CompactionTest, SlidesAroundAPinnedObject) {
  start();
  chain(50'000);
  Rooted pinned(self_, chain(3));
  chain(50'000);
  Rooted later(self_, chain(3));
  Ref pinned_address = pinned.get(), later_address = later.get();
  heap_->pin(pinned_address);
  collect_full();
  EXPECT_EQ(pinned.get(), pinned_address);
  EXPECT_LT(later.get(), later_address);
  EXPECT_TRUE(is_chain(pinned.get(), 3));
}

TEST_F(CompactionTest, MovesHumongousObjectsWhenOnlyThatMakesRoom) {
  constexpr size_t kArrays = 14, kLength = kMiB / sizeof(NarrowRef) - 8;
  start(16 * kMiB);
  Rooted kept(self_, references(kArrays));
  for (size_t i = 0; i < kArrays; ++i) {
    Ref array = references(kLength);
    store_element<Ref>(array, kLength - 1, array);
    store_element<Ref>(kept.get(), i, array);
  }
  for (size_t i = 0; i < kArrays; i += 2) store_element<Ref>(kept.get(), i, nullptr);
  EXPECT_NE(bytes(8 * kMiB), nullptr);
  for (size_t i = 1; i < kArrays; i += 2) {
    Ref array = load_element<Ref>(kept.get(), i);
    EXPECT_EQ(load_element<Ref>(array, kLength - 1), array);
  }
}

TEST_F(CompactionTest, RunsOutOnlyWhenNearlyFullAndThenRecovers) {
  start(4 * kMiB);
  Rooted head(self_, nullptr);
  int64_t length = 0;
  for (Ref link; (link = node(length)); ++length) {
    store_field<Ref>(link, kLeft, head.get());
    head.set(link);
  }
  EXPECT_GT(static_cast<size_t>(length) * node_->instance_size, heap_->max_bytes() - 2 * region_size());
  EXPECT_TRUE(is_chain(head.get(), length));
  head.set(nullptr);
  EXPECT_NE(bytes(3 * kMiB), nullptr);
  EXPECT_EQ(bytes(5 * kMiB), nullptr);
}

TEST_F(CompactionTest, ExplicitCollectionGivesMemoryBack) {
  flags.InitialHeapSize = 8 * kMiB;
  start(256 * kMiB);
  EXPECT_EQ(heap_->committed_bytes(), 8 * kMiB);
  bytes(100 * kMiB);
  EXPECT_GT(heap_->committed_bytes(), 100 * kMiB);
  collect_full();
  EXPECT_LT(heap_->committed_bytes(), 50 * kMiB);
}

// A loader with one class, whose static field holds a chain.
class UnloadingTest : public HeapTest, public RootSource {
 protected:
  void SetUp() override {
    start();
    heap_->add_root_source(*this);
    Ref loader = try_instance(self_, *define_class(*boot_, Shape::kLoader, 16, {}));
    data_ = LoaderData::create(loader, false);
    store_field<int64_t>(loader, special_offsets.loader_data, reinterpret_cast<int64_t>(data_));
    data_->on_free([](void* flag) { *static_cast<bool*>(flag) = true; }, &is_freed_);
    class_ = define_node_class(*data_);
    mirror(*class_);
    Ref statics = chain(10);
    store_field<Ref>(class_->mirror(), kStaticField, statics);
  }
  void unload_classes(UnloadingPace&) override { notices_before_freeing_ += !is_freed_ && !data_->is_live(); }

  void expect_loaded_only_while_holding(Ref object) {
    Rooted held(self_, object);
    collect_full();
    ASSERT_FALSE(is_freed_);
    EXPECT_TRUE(is_chain(load_field<Ref>(class_->mirror(), kStaticField), 10));
    held.set(nullptr);
    collect_young();
    EXPECT_FALSE(is_freed_);
    collect_full();
    EXPECT_TRUE(is_freed_);
    EXPECT_EQ(notices_before_freeing_, 1);
    EXPECT_EQ(heap_->used_bytes(), 0U);
  }

  LoaderData* data_ = nullptr;
  Class* class_ = nullptr;
  bool is_freed_ = false;
  int notices_before_freeing_ = 0;
};

TEST_F(UnloadingTest, AnInstanceKeepsItsClassLoaded) { expect_loaded_only_while_holding(node(0, class_)); }
TEST_F(UnloadingTest, AMirrorKeepsItsClassLoaded) { expect_loaded_only_while_holding(class_->mirror()); }
TEST_F(UnloadingTest, ALoaderKeepsItsClassesLoaded) { expect_loaded_only_while_holding(data_->loader()); }

}  // namespace
}  // namespace weft
