#include "gc/g1/old_cycle.h"

#include "gc/global_handles.h"
#include "gc/snapshot_barrier.h"
#include "gc/verifier.h"
#include "gc/weak_set.h"
#include "tests/gc/test_heap.h"

namespace weft {
namespace {

class OldCycleTest : public HeapTest {
 protected:
  OldCycleTest() {
    is_concurrent_ = true;
    flags.MaxTenuringThreshold = 0;
    flags.G1PeriodicGCInterval = 0;  // Or a timer could run a mixed pause before the test is ready for it.
  }
  size_t count(RegionKind kind) const { return g1_heap().regions().count(kind); }
  // The barrier is switched off when the last candidate has gone.
  void run_whole_cycle() {
    g1_heap().collect_concurrently(self_, "Test");
    while (is_snapshot_barrier_on()) collect_young();
  }
};

TEST_F(OldCycleTest, FreesDeadRegionsWithoutMovingTheLive) {
  start();
  Rooted kept(self_, chain(50'000));
  collect_young();
  Rooted dropped(self_, chain(200'000));
  Rooted humongous(self_, references(3 * region_size() / reference_bytes));
  for (int i = 0; i < 3; ++i) collect_young();
  size_t old_before = count(RegionKind::kOld);
  ASSERT_GT(count(RegionKind::kHumongous), 0U);
  Ref address = kept.get();

  dropped.set(nullptr);
  humongous.set(nullptr);
  run_whole_cycle();
  EXPECT_LT(count(RegionKind::kOld), old_before / 2);
  EXPECT_EQ(count(RegionKind::kHumongous), 0U);
  EXPECT_EQ(kept.get(), address);
  EXPECT_TRUE(is_chain(kept.get(), 50'000));
}

TEST_F(OldCycleTest, MixedPausesCompactSparseRegions) {
  constexpr size_t kNodes = 400'000, kKeptEvery = 10;
  start();
  Rooted table(self_, references(kNodes));
  for (size_t i = 0; i < kNodes; ++i) {
    Ref made = node(static_cast<int64_t>(i));
    store_element<Ref>(table.get(), i, made);
  }
  for (int i = 0; i < 3; ++i) collect_young();
  size_t old_before = count(RegionKind::kOld);
  for (size_t i = 0; i < kNodes; ++i) {
    if (i % kKeptEvery != 0) store_element<Ref>(table.get(), i, nullptr);
  }

  g1_heap().collect_concurrently(self_, "Test");
  // These stores come after the pass that built the remembered sets, so only the barrier knows of them.
  for (size_t i = 0; i < kNodes; i += kKeptEvery) {
    store_element<Ref>(table.get(), i + 1, load_element<Ref>(table.get(), i));
    store_element<Ref>(table.get(), i, nullptr);
  }
  while (is_snapshot_barrier_on()) collect_young();
  EXPECT_LT(count(RegionKind::kOld), old_before / 4);
  for (size_t i = 0; i < kNodes; i += kKeptEvery)
    ASSERT_EQ(number_of(load_element<Ref>(table.get(), i + 1)), static_cast<int64_t>(i));
}

TEST_F(OldCycleTest, ThePendingListMayLeadIntoACandidate) {
  constexpr size_t kNodes = 1'000'000;
  flags.MaxGCPauseMillis = 1;
  flags.InitialHeapSize = 64 * kMiB;
  start(64 * kMiB, 1);
  Class* weak = define_class(*boot_, Shape::kWeakReference, 32, {{special_offsets.reference_next, 1}});
  auto new_doomed_reference = [&] {
    Rooted referent(self_, node(0));
    Ref reference = try_instance(self_, *weak);
    store_field<Ref>(reference, special_offsets.referent, referent.get());
    return reference;
  };
  Rooted table(self_, references(kNodes));
  for (size_t i = 0; i < kNodes; ++i) {
    Ref made = i == kNodes / 2 ? new_doomed_reference() : node(0);
    store_element<Ref>(table.get(), i, made);
  }
  collect_young();
  // The reference's region is the fullest candidate, and so is left for a later pause.
  const Region* last = &g1_heap().regions().containing(load_element<Ref>(table.get(), kNodes / 2));
  for (size_t i = 0; i < kNodes; ++i) {
    size_t kept_every = &g1_heap().regions().containing(load_element<Ref>(table.get(), i)) == last ? 5 : 10;
    if (i % kept_every != 0) store_element<Ref>(table.get(), i, nullptr);
  }

  g1_heap().collect_concurrently(self_, "Test");
  Rooted newer(self_, new_doomed_reference());
  do collect_young();
  while (is_snapshot_barrier_on());
  ASSERT_EQ(heap_->take_pending_references(), newer.get());
  EXPECT_EQ(load_field<Ref>(newer.get(), special_offsets.discovered), load_element<Ref>(table.get(), kNodes / 2));
}

TEST_F(OldCycleTest, ClearsWeakHandlesOfOldObjectsThatHaveDied) {
  start();
  Rooted kept(self_, node(1));
  Rooted dropped(self_, node(2));
  Ref* to_kept = new_weak_handle(kept.get());
  Ref* to_dropped = new_weak_handle(dropped.get());
  collect_young();
  dropped.set(nullptr);
  collect_young();
  ASSERT_NE(*to_dropped, nullptr);

  run_whole_cycle();
  EXPECT_EQ(load_weak_handle(to_kept), kept.get());
  EXPECT_EQ(load_weak_handle(to_dropped), nullptr);
  delete_weak_handle(to_kept);
  delete_weak_handle(to_dropped);
}

class WeakSetInOldCycleTest : public OldCycleTest, public RootSource {
 protected:
  void sweep_weak(FunctionRef<bool(Ref*)> update, bool young_only) override { set_.sweep(*heap_, update, young_only); }

  WeakSet set_;
};

TEST_F(WeakSetInOldCycleTest, FollowsAnObjectThatAMixedPauseHasLeftInPlace) {
  constexpr size_t kNodes = 400'000, kKeptEvery = 10;
  // One worker, so that the node lies in the same region in every run, which becomes a candidate.
  start(32 * kMiB, 1);
  heap_->add_root_source(*this);
  Rooted table(self_, references(kNodes));
  for (size_t i = 0; i < kNodes; ++i) {
    Ref made = node(static_cast<int64_t>(i));
    store_element<Ref>(table.get(), i, made);
  }
  Rooted held(self_, load_element<Ref>(table.get(), kNodes / 2));
  set_.add(1, held.get());
  for (int i = 0; i < 3; ++i) collect_young();
  ASSERT_EQ(kind_of(held.get()), RegionKind::kOld);
  for (size_t i = 0; i < kNodes; ++i) {
    if (i % kKeptEvery != 0) store_element<Ref>(table.get(), i, nullptr);
  }

  g1_heap().collect_concurrently(self_, "Test");
  // The verifier sweeps every weak root, which would mend the set.
  flags.VerifyBeforeGC = flags.VerifyAfterGC = flags.VerifyMarking = false;
  Ref address = held.get();
  heap_->pin(address);
  while (is_snapshot_barrier_on()) collect_young();
  ASSERT_EQ(kind_of(address), RegionKind::kSurvivor);
  heap_->unpin(address);
  collect_young();
  ASSERT_NE(held.get(), address);
  EXPECT_EQ(set_.find(1, [](Ref) { return true; }), held.get());
}

TEST_F(OldCycleTest, TheSecondMarkingNoticesAnUnmarkedObject) {
  start();
  Rooted head(self_, chain(3));
  Ref last = load_field<Ref>(load_field<Ref>(head.get(), kLeft), kLeft);
  RootSources none;
  at_safepoint(self_, "Test", [&] {
    EXPECT_EQ(find_marking_fault(g1_heap().regions(), Roots(none), [](Ref) { return false; }), "");
    EXPECT_NE(find_marking_fault(g1_heap().regions(), Roots(none), [&](Ref object) { return object == last; }), "");
  });
}

}  // namespace
}  // namespace weft
