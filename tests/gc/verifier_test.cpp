#include "gc/object_slots.h"
#include "tests/gc/test_heap.h"

namespace weft {
namespace {

class VerifierTest : public HeapTest {
 protected:
  void SetUp() override {
    start();
    old_.set(chain(2));
    collect_full();
    ASSERT_EQ(g1_heap().find_fault(self_), "");
  }
  std::string problem() {
    std::string fault = g1_heap().find_fault(self_);
    return fault.substr(0, fault.find(':'));
  }

  Rooted old_{self_, nullptr};
};

TEST_F(VerifierTest, FindsAStoreThatSkippedTheBarrier) {
  *address_in<NarrowRef>(old_.get(), right_offset()) = encode(node(1));
  EXPECT_EQ(problem(), "young, but on a clean card");
}

TEST_F(VerifierTest, FindsAStaleReference) {
  Ref stale = node(1);
  collect_young();
  store_field<Ref>(old_.get(), right_offset(), stale);
  EXPECT_EQ(problem(), "not an object");
}

TEST_F(VerifierTest, FindsARootIntoTheMiddleOfAnObject) {
  Rooted interior(self_, object_at(bytes_of(old_.get()) + 8));
  EXPECT_EQ(problem(), "not an object");
}

TEST_F(VerifierTest, FindsADamagedHeader) {
  old_.get()->class_word.store_relaxed(0);
  EXPECT_EQ(problem(), "no loaded class");
}

TEST_F(VerifierTest, FindsAnArrayThatOverrunsItsRegion) {
  store_field<int32_t>(bytes(8), kArrayLengthOffset, 1 << 30);
  EXPECT_EQ(problem(), "impossible size");
}

TEST_F(VerifierTest, FindsAYoungRootThatYoungPausesWouldSkip) {
  boot_->add_root(node(1));
  boot_->may_hold_young = false;
  EXPECT_EQ(problem(), "young, but in a loader that young pauses skip");
}

}  // namespace
}  // namespace weft
