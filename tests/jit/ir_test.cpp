#include <gtest/gtest.h>

#include "jit/ir/control_flow.h"
#include "jit/ir/dead_code.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/x86/lowering.h"

namespace weft::jit {
namespace {

std::string fault_in(std::string_view text) {
  Arena arena;
  Graph graph(arena);
  std::string fault = parse_graph(text, graph);
  return fault.empty() ? verify(graph) : fault;
}

template <typename Result>
std::string text_after(Result (*pass)(Graph&), std::string_view text) {
  Arena arena;
  Graph graph(arena);
  EXPECT_EQ(parse_graph(text, graph), "");
  pass(graph);
  return to_text(graph);
}

TEST(Verifier, NamesEachKindOfFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"b0:\n Frobnicate", "line 2: unexpected 'Frobnicate'"},
      {"b0:\n Return v1", "v1 is not defined"},
      {"b0:\n Poll state=[@1", "end of line"},
      {"b0:\n v0 = Thread.long", "no terminator"},
      {"b0:\n Jump", "do not fit"},
      {"b0:\n Return\n Return", "not last"},
      {"b0:\n v0 = Add.int 1 2L\n Return", "types"},
      {"b0:\n Branch null null if=lt -> b1 b1\nb1:\n Return", "types"},
      {"b0:\n v0 = Neg.int v1\n v1 = Neg.int 1\n Return", "not available"},
      {"b0:\n Branch 1 2 -> b1 b2\nb1:\n v0 = Neg.int 1\n Jump -> b2\nb2:\n Return v0", "not available"},
      {"b0:\n Jump -> b1\nb1:\n v0 = Phi.int 1 2\n Return", "input per edge"},
      {"b0:\n Poll\n Return", "state is missing"},
      {"b0:\n Poll state=[@0 v0]\n v0 = Thread.long\n Return", "its state"},
      {"b0:\n Switch 1 case=2:0 case=1:0 -> b1\nb1:\n Return", "do not fit"},
      {"b0:\n Catch -> b1 b1\nb1:\n Return", "no call"},
      {"b0:\n v0 = Call.int 1L throw=catch state=[@0]\n Catch -> b1 b2\nb1:\n Return v0\nb2:\n Return v0",
       "b2: Return v0: an input is not available"},
  };
  for (auto [text, expected] : cases) EXPECT_PRED_FORMAT2(testing::IsSubstring, expected, fault_in(text)) << text;
}

TEST(ControlFlow, KeepsLoopsTogetherAndWeighsThem) {
  Arena arena;
  Graph graph(arena);
  ASSERT_EQ(parse_graph(R"(
entry:
  Jump -> outer
outer:
  Branch 1 2 -> exit inner
exit:
  Return
inner:
  Branch 1 2 -> fail body
body:
  Branch 1 2 -> inner outer
fail:
  Throw #0
unreachable:
  Jump -> exit
)",
                        graph),
            "");
  std::vector<Block*> mentioned(graph.blocks.begin(), graph.blocks.end());
  Block *outer = mentioned[1], *exit = mentioned[2], *inner = mentioned[3], *fail = mentioned[4], *body = mentioned[5];
  analyze_control_flow(graph);
  ASSERT_EQ(graph.blocks.size(), 6U);
  EXPECT_EQ(std::vector(graph.blocks.begin() + 1, graph.blocks.begin() + 4), (std::vector{outer, inner, body}));
  EXPECT_EQ(exit->predecessors.size(), 1U);
  EXPECT_EQ(body->loop->header, inner);
  EXPECT_EQ(body->loop->parent, outer->loop);
  EXPECT_EQ(body->loop->depth, 2U);
  EXPECT_EQ(fail->dominator, inner);
  EXPECT_TRUE(fail->is_cold && !exit->is_cold && !inner->is_cold);
  EXPECT_GT(body->frequency, 5 * outer->frequency);
  EXPECT_LE(exit->frequency, 1);
}

TEST(DeadCode, RemovesCyclesAndKeepsEffectsAndStates) {
  EXPECT_EQ(text_after(remove_dead_code, R"(
b0:
  v0 = Thread.long
  v1 = Load.int v0 0 memory=I
  v2 = Load.int v0 0 memory=I mode=opaque
  v3 = Neg.long v0
  Jump -> b1
b1:
  v4 = Phi.int v1 v5
  v5 = Add.int v4 1
  Poll state=[@4 v3]
  Jump -> b1
)"),
            R"(b0:
  v0 = Thread.long
  v3 = Load.int v0 0 memory=I mode=opaque
  v4 = Neg.long v0
  Jump -> b1
b1: <- b0 b1
  Poll state=[0x0 @4 v4]
  Jump -> b1
)");
}

TEST(Lowering, FoldsAddressesAndFusesTests) {
  std::string lowered = text_after(lower_for_x86, R"(
b0:
  v0 = Parameter.long value=0
  v1 = Shl.long v0 3
  v2 = Add.long 16L v1
  v3 = Load.double #0 v2 memory=D
  v4 = Compare.int v3 1.5D value=1
  v5 = Test.int v4 0 if=ge
  Guard 0 v5 if=eq state=[@0]
  Return
)");
  EXPECT_EQ(lowered, R"(b0:
  v0 = Parameter.long value=0
  v5 = Load.double #0 v0 value=16 shift=3 memory=D
  Guard v5 1.5D if=lt state=[0x0 @0]
  Return
)");
}

}  // namespace
}  // namespace weft::jit
