#include <gtest/gtest.h>

#include <utility>

#include "jit/ir/text.h"
#include "jit/regalloc/allocation.h"
#include "jit/x86/lowering.h"
#include "jit/x86/registers.h"

namespace weft::jit {
namespace {

// Sums an array, with a call on a cold path.
class LoopAllocationTest : public testing::Test {
 protected:
  Allocation allocate() {
    EXPECT_EQ(parse_graph(R"(
b0:
  v0 = Parameter.ref value=0
  v1 = Parameter.int value=1
  v2 = Parameter.ref value=2
  Jump -> head
head:
  v3 = Phi.int 0 v7
  v4 = Phi.int 0 v6
  Branch v3 v1 if=lt -> body exit
body:
  v5 = Load.int v0 v3 shift=2 value=12 memory=I
  Branch v5 0 if=lt -> rare latch
rare: cold
  Call 1L state=[@0 v0]
  Jump -> latch
latch:
  v6 = Add.int v4 v5
  v7 = Add.int v3 1
  Poll state=[@1 v0 v7]
  Jump -> head
exit:
  Store v2 0 v4 value=8 memory=I
  Return
)",
                          graph_),
              "");
    lower_for_x86(graph_);
    return allocate_registers(graph_, kX86Target);
  }
  std::string fault(const Allocation& allocation) { return check_allocation(graph_, kX86Target, allocation); }

  Arena arena_;
  Graph graph_{arena_};
};

TEST_F(LoopAllocationTest, TheUsualPathHasNoMoveSpillOrReload) {
  Allocation allocation = allocate();
  ASSERT_EQ(fault(allocation), "");
  ASSERT_GT(allocation.slot_count, 0U);
  for (const Block* block : graph_.blocks) {
    if (!block->loop || block->is_cold) continue;
    auto expect_idle = [&](Allocation::Span moves) {
      for (const Move& move : allocation.moves_in(moves))
        EXPECT_TRUE(move.to == kNowhere || move.to == move.from) << to_text(*move.target);
    };
    expect_idle(allocation.jump_moves[block->index]);
    for (uint32_t at = allocation.liveness.start_of(*block); at < allocation.liveness.end_of(*block); ++at)
      expect_idle(allocation.instructions[at].moves);
    for (const auto* nodes : {&block->phis, &block->nodes}) {
      for (const Node* node : *nodes) EXPECT_FALSE(allocation.values[node->id].is_stored_at_definition);
    }
  }
}

TEST_F(LoopAllocationTest, TheCheckerNoticesAnyLostMove) {
  Allocation allocation = allocate();
  int lost = 0;
  for (Move& move : allocation.moves) {
    if (move.to == kNowhere) continue;
    Location destination = std::exchange(move.to, kNowhere);
    EXPECT_NE(fault(allocation), "") << to_text(*move.target);
    move.to = destination;
    ++lost;
  }
  EXPECT_GT(lost, 5);
}

TEST_F(LoopAllocationTest, TheCheckerNoticesAReferenceMissingFromAMap) {
  Allocation allocation = allocate();
  ASSERT_EQ(allocation.references.size(), 4U);
  for (LiveReference& reference : allocation.references) {
    LiveReference complete = std::exchange(reference, {reference.value, kNowhere, false});
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "is not where it is read", fault(allocation));
    reference = complete;
  }
}

TEST_F(LoopAllocationTest, TheCheckerNoticesASharedSlot) {
  Allocation allocation = allocate();
  for (Allocation::Value& value : allocation.values) value.slot = 0;
  EXPECT_NE(fault(allocation), "");
}

}  // namespace
}  // namespace weft::jit
