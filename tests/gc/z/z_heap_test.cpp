#include "gc/z/z_heap.h"

#include "gc/global_handles.h"
#include "gc/object_slots.h"
#include "gc/z/invariants.h"
#include "tests/gc/test_heap.h"
#include "tests/threads/test_threads.h"
#include "threads/handshake.h"

namespace weft::z {
namespace {

using testing::IsSubstring;

class ColoredHeapTest : public HeapTest {
 protected:
  void SetUp() override {
    flags.UseZGC = true;
    start(32 * kMiB);
  }

  ZHeap& z_heap() const { return static_cast<ZHeap&>(*heap_); }
  void collect(Effort effort) { z_heap().collect_and_wait(self_, {effort, "Test"}); }
  static ColoredRef& slot_of(const Rooted& holder) { return *address_in<ColoredRef>(holder.get(), kLeft); }
  static bool is_bad(ColoredRef reference) { return has_color(reference, colors->bad); }
  std::string find_fault() {
    std::string fault;
    at_safepoint(self_, "Test", [&] { fault = find_colored_fault(z_heap().layout(), z_heap().root_sources()); });
    return fault;
  }
};

TEST_F(ColoredHeapTest, ALoadHealsTheReferenceThatARelocationHasLeftBad) {
  Rooted head(self_, chain(2));
  Ref before = load_field<Ref>(head.get(), kLeft);
  collect(Effort::kMinor);
  ASSERT_TRUE(is_bad(slot_of(head)));
  EXPECT_EQ(address_of(slot_of(head)), before);
  Ref after = load_field<Ref>(head.get(), kLeft);
  EXPECT_NE(after, before);
  EXPECT_EQ(slot_of(head), color(after));
  EXPECT_TRUE(is_chain(head.get(), 2));
}

TEST_F(ColoredHeapTest, ASwapFindsAnObjectEqualToItsBadReference) {
  Rooted head(self_, chain(2)), next(self_, load_field<Ref>(head.get(), kLeft));
  collect(Effort::kMinor);
  ASSERT_TRUE(is_bad(slot_of(head)));
  EXPECT_EQ(compare_and_exchange_field<Ref>(head.get(), kLeft, next.get(), head.get()), next.get());
  EXPECT_EQ(load_field<Ref>(head.get(), kLeft), head.get());
}

TEST_F(ColoredHeapTest, AYoungCycleLeavesOldReferencesGoodAndFindsYoungOnesInOldObjects) {
  Rooted head(self_, chain(2));
  collect(Effort::kFull);
  Ref next = load_field<Ref>(head.get(), kLeft);
  ASSERT_FALSE(heap_->is_young(next));
  Ref fresh = chain(1000);
  store_field<Ref>(head.get(), right_offset(), fresh);
  for (int cycle = 0; cycle < 3; ++cycle) collect(Effort::kMinor);
  EXPECT_EQ(slot_of(head), color(next));
  EXPECT_TRUE(is_chain(load_field<Ref>(head.get(), right_offset()), 1000));
}

TEST_F(ColoredHeapTest, DenseRegionsArePromotedWhereTheyAre) {
  constexpr int64_t kLength = 100'000;
  Rooted head(self_, chain(kLength)), middle(self_, head.get());
  for (int64_t i = 0; i < kLength / 2; ++i) middle.set(load_field<Ref>(middle.get(), kLeft));
  Ref address = middle.get();
  for (int cycle = 0; cycle < 2; ++cycle) collect(Effort::kMinor);
  EXPECT_EQ(middle.get(), address);
  EXPECT_FALSE(heap_->is_young(address));
  collect(Effort::kMinor);
  EXPECT_TRUE(is_chain(head.get(), kLength));
}

TEST_F(ColoredHeapTest, AYoungCycleClearsReferencesAndFinalizes) {
  Rooted kept(self_, node(1)), following(self_, reference_to(Shape::kWeakReference, kept.get()));
  Rooted weak(self_, reference_to(Shape::kWeakReference, node(2)));
  Rooted phantom(self_, reference_to(Shape::kPhantomReference, node(3)));
  Rooted finalizer(self_, reference_to(Shape::kFinalReference, chain(50)));
  collect(Effort::kMinor);
  EXPECT_EQ(z_heap().statistics().history(kMajorCycle).count, 0);
  EXPECT_EQ(load_referent(following.get(), true), kept.get());
  EXPECT_EQ(load_referent(weak.get(), true), nullptr);
  EXPECT_EQ(load_referent(phantom.get(), false), nullptr);
  EXPECT_EQ(load_field<Ref>(finalizer.get(), special_offsets.reference_next), finalizer.get());
  EXPECT_TRUE(is_chain(load_referent(finalizer.get(), true), 50));
}

// Each is a little over a region, and so has two.
TEST_F(ColoredHeapTest, LargeObjectsFillTheHeapWithoutWaste) {
  const size_t length = z_heap().sizes().region;
  HandleScope scope(self_);
  size_t held = 0;
  for (Ref array; (array = bytes(length)); held += length) scope.add(array);
  EXPECT_GT(held, heap_->max_bytes() / 10 * 9);
  EXPECT_LE(held, heap_->max_bytes());
}

TEST_F(ColoredHeapTest, ScatteredPinsDoNotKeepALargeObjectOut) {
  HandleScope scope(self_);
  std::vector<Ref> pinned;
  for (size_t i = 0; i < 28; ++i) {
    heap_->pin(pinned.emplace_back(*scope.add(node(0))));
    for (int filler = 0; filler < 16; ++filler) bytes(64 * kKiB);
  }
  EXPECT_NE(bytes(20 * kMiB), nullptr);
  for (Ref object : pinned) heap_->unpin(object);
}

TEST_F(ColoredHeapTest, AFullHeapRefusesAndThenRecovers) {
  Rooted head(self_, nullptr);
  size_t count = 0;
  for (Ref link; (link = references(1000)); ++count) {
    store_element<Ref>(link, 0, head.get());
    head.set(link);
  }
  EXPECT_GT(count * 1000 * sizeof(ColoredRef), heap_->max_bytes() / 10 * 9);
  head.set(nullptr);
  EXPECT_NE(bytes(heap_->max_bytes() / 2), nullptr);
}

// More must be moved than one relocation may copy.
TEST_F(ColoredHeapTest, ALargeObjectGetsTheRoomThatIsScatteredThinlyOverAFullHeap) {
  HandleScope scope(self_);
  std::vector<Ref*> handles;
  for (Ref array; (array = bytes(1000));) handles.push_back(scope.add(array));
  for (size_t i = 0; i < handles.size(); i += 5) *handles[i] = nullptr;
  EXPECT_NE(bytes(heap_->max_bytes() / 6), nullptr);
}

TEST_F(ColoredHeapTest, AHopelessRequestDoesNotFailOtherThreads) {
  Rooted resident(self_, bytes(heap_->max_bytes() / 3));
  Flag is_done;
  TestThread greedy(self_, [&](Thread& thread) {
    while (!is_done.is_set()) EXPECT_EQ(try_array(thread, *byte_array_, heap_->max_bytes() / 10 * 9), nullptr);
  });
  size_t failures = 0;
  for (size_t total = 0; total < 3 * heap_->max_bytes(); total += 10 * kKiB) failures += !bytes(10 * kKiB);
  is_done.set();
  EXPECT_EQ(failures, 0U);
}

TEST_F(ColoredHeapTest, TheVerifierFindsEachKindOfDamage) {
  Rooted holder(self_, node(1));
  collect(Effort::kFull);
  Ref young = node(2);
  EXPECT_EQ(find_fault(), "");
  auto fault_with = [&](uint64_t bits) {
    slot_of(holder) = static_cast<ColoredRef>(bits);
    return find_fault();
  };
  auto good = static_cast<uint64_t>(color(young));
  EXPECT_PRED_FORMAT2(IsSubstring, "not remembered", fault_with(good));
  EXPECT_PRED_FORMAT2(IsSubstring, "not a colored reference", fault_with(good | kYoungColors));
  EXPECT_PRED_FORMAT2(IsSubstring, "the wrong color",
                      fault_with((good & ~uint64_t{kYoungColors}) | good_color_at(holder.get())));
  EXPECT_PRED_FORMAT2(IsSubstring, "in free memory", fault_with(good + (uint64_t{16 * kMiB} << kColorBits)));
  EXPECT_PRED_FORMAT2(IsSubstring, "no loaded class", fault_with(good + (uint64_t{64} << kColorBits)));
  store_field<Ref>(holder.get(), kLeft, young);
  EXPECT_EQ(find_fault(), "");
}

}  // namespace
}  // namespace weft::z
