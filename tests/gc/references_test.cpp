#include <thread>
#include <vector>

#include "gc/global_handles.h"
#include "tests/gc/test_heap.h"

namespace weft {
namespace {

enum class PauseKind { kYoung, kFull, kColored };
constexpr const char* kPauseKindNames[] = {"Young", "Full", "Colored"};

class ReferenceTest : public HeapTest, public testing::WithParamInterface<PauseKind> {
 protected:
  void SetUp() override {
    flags.UseZGC = GetParam() == PauseKind::kColored;
    start(8 * kMiB);
  }
  void collect() { GetParam() == PauseKind::kYoung ? void(collect_young()) : collect_full(); }

  static Ref referent_of(const Rooted& reference) { return load_field<Ref>(reference.get(), special_offsets.referent); }

  // As the Reference Handler does.
  std::vector<Ref> take_pending() {
    std::vector<Ref> pending;
    for (Ref next = heap_->take_pending_references(); next;) {
      pending.push_back(next);
      next = load_field<Ref>(next, special_offsets.discovered);
      store_field<Ref>(pending.back(), special_offsets.discovered, nullptr);
    }
    return pending;
  }
};

TEST_P(ReferenceTest, WeakReferenceFollowsALiveObjectAndIsClearedOnceItDies) {
  Rooted object(self_, node(7));
  Rooted weak(self_, reference_to(Shape::kWeakReference, object.get()));
  Rooted dropped(self_, reference_to(Shape::kWeakReference, node(8)));
  collect();
  EXPECT_EQ(referent_of(weak), object.get());
  EXPECT_EQ(referent_of(dropped), nullptr);
  EXPECT_EQ(take_pending(), std::vector{dropped.get()});
  object.set(nullptr);
  collect();
  EXPECT_EQ(referent_of(weak), nullptr);
  EXPECT_EQ(take_pending(), std::vector{weak.get()});
}

TEST_P(ReferenceTest, UnreachableReferenceIsNotEnqueued) {
  reference_to(Shape::kWeakReference, node(1));
  collect();
  EXPECT_FALSE(heap_->has_pending_references());
}

TEST_P(ReferenceTest, PendingListSurvivesLaterCollections) {
  Rooted first(self_, reference_to(Shape::kWeakReference, node(1)));
  collect();
  first.set(nullptr);
  Rooted second(self_, reference_to(Shape::kPhantomReference, node(2)));
  collect();
  collect_full();
  std::vector<Ref> pending = take_pending();
  ASSERT_EQ(pending.size(), 2U);
  EXPECT_EQ(pending[0], second.get());
  EXPECT_EQ(pending[1]->klass()->shape, Shape::kWeakReference);
}

TEST_P(ReferenceTest, FinalizableObjectClearsWeakReferencesButNotPhantomOnesOrWeakHandles) {
  Rooted finalizer(self_, reference_to(Shape::kFinalReference, chain(100)));
  Rooted weak(self_, reference_to(Shape::kWeakReference, referent_of(finalizer)));
  Rooted phantom(self_, reference_to(Shape::kPhantomReference, referent_of(finalizer)));
  Ref* handle = new_weak_handle(referent_of(finalizer));
  collect();
  EXPECT_EQ(referent_of(weak), nullptr);
  EXPECT_EQ(take_pending().size(), 2U);
  collect();
  EXPECT_TRUE(take_pending().empty()) << "an object is finalized once";
  EXPECT_TRUE(is_chain(referent_of(finalizer), 100));
  EXPECT_EQ(referent_of(phantom), referent_of(finalizer));
  EXPECT_EQ(load_weak_handle(handle), referent_of(finalizer));

  finalizer.set(nullptr);
  collect();
  EXPECT_EQ(take_pending(), std::vector{phantom.get()});
  EXPECT_EQ(load_weak_handle(handle), nullptr);
  delete_weak_handle(handle);
}

TEST_P(ReferenceTest, SoftReferenceIsKeptWhileRecentlyUsed) {
  Rooted recent(self_, reference_to(Shape::kSoftReference, node(1)));
  Rooted forgotten(self_, reference_to(Shape::kSoftReference, node(2)));
  store_field<int64_t>(forgotten.get(), special_offsets.soft_timestamp, -60'000);
  collect();
  EXPECT_EQ(number_of(referent_of(recent)), 1);
  EXPECT_EQ(referent_of(forgotten), nullptr);
}

TEST_P(ReferenceTest, SoftReferenceIsClearedBeforeTheHeapRunsOut) {
  Rooted soft(self_, reference_to(Shape::kSoftReference, bytes(5 * kMiB)));
  store_field<int64_t>(soft.get(), special_offsets.soft_timestamp, INT32_MAX);
  collect();
  EXPECT_NE(referent_of(soft), nullptr);
  EXPECT_NE(bytes(5 * kMiB), nullptr);
  EXPECT_EQ(referent_of(soft), nullptr);
}

TEST_P(ReferenceTest, WakesTheThreadThatWaitsForPendingReferences) {
  Rooted weak(self_, reference_to(Shape::kWeakReference, node(1)));
  bool found_pending = false;
  std::thread handler([&] {
    AttachedThread thread;
    heap_->wait_for_pending_references(thread);
    found_pending = heap_->has_pending_references();
  });
  collect();
  SafeRegion safe(self_);
  handler.join();
  EXPECT_TRUE(found_pending);
}

TEST_P(ReferenceTest, ClearedWeakHandleIsNotReusedUntilDeleted) {
  Ref* cleared = new_weak_handle(node(1));
  Ref* strong = new_global_handle(node(2));
  collect();
  Ref* fresh = new_weak_handle(load_root(strong));
  collect();
  EXPECT_EQ(load_weak_handle(cleared), nullptr);
  EXPECT_EQ(number_of(load_weak_handle(fresh)), 2);
  delete_global_handle(strong);
  collect();
  EXPECT_EQ(load_weak_handle(fresh), nullptr);
  delete_weak_handle(cleared);
  delete_weak_handle(fresh);
}

INSTANTIATE_TEST_SUITE_P(Pauses, ReferenceTest,
                         testing::Values(PauseKind::kYoung, PauseKind::kFull, PauseKind::kColored),
                         [](const auto& test) { return kPauseKindNames[static_cast<int>(test.param)]; });

}  // namespace
}  // namespace weft
