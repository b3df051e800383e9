#include "gc/concurrent_unloading.h"

#include "tests/gc/test_heap.h"

namespace weft {
namespace {

class ConcurrentUnloadingTest : public HeapTest, RootSource {
 protected:
  // Nothing refers to it, and it is marked or not as if a marking had just ended.
  LoaderData& new_loader(bool is_marked) {
    LoaderData& data = *LoaderData::create(nullptr, false);
    data.on_free([](void* count) { ++*static_cast<int*>(count); }, &freed_);
    data.marked = is_marked;
    return data;
  }
  void unload() {
    sources_.add(*this);
    unload_classes_concurrently(self_, sources_);
  }

  void unload_classes(UnloadingPace& pace) override {
    freed_before_notice_ = freed_;
    if (is_interrupted_) collect_full();
    could_go_on_ = pace.may_go_on();
  }

  RootSources sources_;
  int freed_ = 0, freed_before_notice_ = -1;
  bool is_interrupted_ = false, could_go_on_ = false;
};

TEST_F(ConcurrentUnloadingTest, FreesTheCondemnedOnceTheyAreForgotten) {
  start();
  LoaderData &oldest = new_loader(false), &kept = new_loader(true);
  new_loader(false);
  new_loader(false);
  condemn_dead_loaders(self_);
  EXPECT_FALSE(revive(oldest, [&] { return node(0); }));
  EXPECT_TRUE(revive(kept, [&] { return node(0); }));
  unload();
  EXPECT_TRUE(could_go_on_);
  EXPECT_EQ(freed_before_notice_, 0);
  EXPECT_EQ(freed_, 3);
  EXPECT_EQ(list_loader_data([](LoaderData&) { return true; }), (std::vector{&kept, boot_}));
}

TEST_F(ConcurrentUnloadingTest, LeavesOffWhenAFullCollectionHasDoneTheWork) {
  start();
  new_loader(false);
  condemn_dead_loaders(self_);
  is_interrupted_ = true;
  unload();
  EXPECT_FALSE(could_go_on_);
  EXPECT_EQ(freed_, 1);
}

}  // namespace
}  // namespace weft
