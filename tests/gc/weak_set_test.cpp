#include "gc/weak_set.h"

#include <optional>

#include "tests/gc/test_heap.h"

namespace weft {
namespace {

// Nodes by their numbers, of which several share a hash.
class WeakSetTest : public HeapTest, RootSource {
 protected:
  static constexpr size_t kNodes = 3000;

  // Returns an array that holds them all.
  Ref fill() {
    heap_->add_root_source(*this);
    Rooted table(self_, references(kNodes));
    for (size_t i = 0; i < kNodes; ++i) {
      Ref made = node(static_cast<int64_t>(i));
      store_element<Ref>(table.get(), i, made);
      set_.add(i / 4, made);
    }
    return table.get();
  }
  Ref find(size_t number) {
    return set_.find(number / 4, [&](Ref found) { return number_of(found) == static_cast<int64_t>(number); });
  }
  static void drop_every(Ref table, size_t stride) {
    for (size_t i = 0; i < kNodes; i += stride) store_element<Ref>(table, i, nullptr);
  }
  size_t count_differences(Ref table) {
    size_t differences = 0;
    for (size_t i = 0; i < kNodes; ++i) differences += find(i) != load_element<Ref>(table, i);
    return differences;
  }

  void sweep_weak(FunctionRef<bool(Ref*)> update, bool young_only) override { set_.sweep(*heap_, update, young_only); }
  void sweep_dead(Thread& self) override {
    found_before_sweep_ = find(0);
    for (size_t position = 0; set_.drop_some_dead(position);) self.poll();
  }

  WeakSet set_;
  std::optional<Ref> found_before_sweep_;
};

TEST_F(WeakSetTest, FollowsPausesAndReusesEntries) {
  start();
  Rooted table(self_, fill());
  drop_every(table.get(), 3);
  collect_young();
  EXPECT_EQ(count_differences(table.get()), 0U);
  for (size_t i = 0; i < kNodes; i += 3) {
    Ref made = node(static_cast<int64_t>(i));
    store_element<Ref>(table.get(), i, made);
    set_.add(i / 4, made);
  }
  drop_every(table.get(), 2);
  collect_full();
  EXPECT_EQ(count_differences(table.get()), 0U);
}

TEST_F(WeakSetTest, HidesAndThenDropsWhatAMarkingHasNotReached) {
  is_concurrent_ = true;
  flags.MaxTenuringThreshold = 0;
  start();
  Rooted table(self_, fill());
  collect_young();
  drop_every(table.get(), 3);
  collect_young();
  ASSERT_NE(find(0), nullptr);
  g1_heap().collect_concurrently(self_, "Test");
  EXPECT_EQ(found_before_sweep_, Ref{});
  EXPECT_EQ(count_differences(table.get()), 0U);
}

}  // namespace
}  // namespace weft
