#include <fmt/core.h>
#include <gtest/gtest.h>

#include "jit/backend.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/passes/pipeline.h"

namespace weft::jit {
namespace {

std::string after_full_passes(std::string_view text) {
  Arena arena;
  Graph graph(arena);
  EXPECT_EQ(parse_graph(text, graph), "");
  run_passes(graph, Pipeline::kFull, [](std::string_view) {});
  EXPECT_EQ(verify(graph), "");
  return to_text(graph);
}

bool mentions(const std::string& text, std::string_view word) { return text.find(word) != std::string::npos; }

TEST(SimplifyBranches, PathsGoRoundASwitchThatTheirConstantsDecide) {
  auto simplified = [](std::string_view result) {
    return after_full_passes(fmt::format(R"(
b0:
  v0 = Parameter.int
  Branch v0 0 if=lt -> b1 b2
b1:
  Fence
  Jump -> b3
b2:
  Jump -> b3
b3:
  v1 = Phi.int 4 5
  Switch v1 case=4:1 -> b4 b5
b4:
  Return 50
b5:
  Return {}
)",
                                         result));
  };
  std::string threaded = simplified("40");
  EXPECT_FALSE(mentions(threaded, "Switch"));
  EXPECT_TRUE(mentions(threaded, "Fence\n  Return 40")) << threaded;
  EXPECT_TRUE(mentions(simplified("v1"), "Switch"));
}

TEST(SimplifyBranches, OnlyAnEvenAndHarmlessDiamondBecomesASelect) {
  auto has_select = [](std::string_view probability, std::string_view operation) {
    return mentions(after_full_passes(fmt::format(R"(
b0: probability={}
  v0 = Parameter.int
  Branch v0 0 if=ne -> b1 b2
b1:
  v1 = {}.int 9 v0
  Jump -> b3
b2:
  Jump -> b3
b3:
  v2 = Phi.int v1 v0
  Return v2
)",
                                                  probability, operation)),
                    "Select.int v0 0 v3 v0 if=ne");
  };
  EXPECT_TRUE(has_select("0.4", "Xor"));
  EXPECT_FALSE(has_select("0.99", "Xor"));
  EXPECT_FALSE(has_select("0.4", "Div"));
}

TEST(VectorizeLoops, ArraysAtDifferentIndicesMustDiffer) {
  if (!is_supported(Opcode::kLoad, BasicType::kInt)) GTEST_SKIP() << "no AVX2";
  auto copy_from = [](std::string_view source) {
    return after_full_passes(fmt::format(R"(
b0:
  v0 = Parameter.ref
  v1 = Parameter.ref value=1
  Jump -> b1
b1:
  v2 = Phi.int 0 v3
  Poll state=[@0 v2]
  Branch v2 100 if=lt -> b2 b3
b2:
  v3 = Add.int v2 1
  v4 = Load.int {} value=12 shift=2 memory=I location=10
  Store v0 v3 v4 value=12 shift=2 memory=I location=10
  Jump -> b1
b3:
  Return
)",
                                         source));
  };
  std::string same_index = copy_from("v1 v3"), other_index = copy_from("v1 v2");
  EXPECT_TRUE(mentions(same_index, "Load.vector") && !mentions(same_index, "Select.int v0 v1")) << same_index;
  EXPECT_TRUE(mentions(other_index, "Load.vector") && mentions(other_index, "Select.int v0 v1")) << other_index;
  EXPECT_FALSE(mentions(copy_from("v0 v2"), "vector"));
  EXPECT_FALSE(mentions(copy_from("v1 v3 mode=opaque"), "vector"));
}

}  // namespace
}  // namespace weft::jit
