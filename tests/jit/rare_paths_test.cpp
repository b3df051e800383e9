#include "tests/jit/pass_testing.h"

namespace weft::jit {
namespace {

// Sums a field, and fences in that share of the iterations.
PassResult split_and_hoist(double share) {
  std::string text = fmt::format(R"(
entry:
  v0 = Parameter.ref value=0
  Jump -> header
header: probability=0.999 <- entry last
  v1 = Phi.int 0 v4
  Poll state=[@4 v0 v1]
  Branch v1 100000 if=lt -> body exit
body: probability={}
  v2 = Load.int v0 0 value=12 memory=I location=40
  Branch v1 77 -> aside usual
aside:
  Fence
  Jump -> last
usual:
  Jump -> last
last: <- aside usual
  v3 = Phi.int 1 v2
  v4 = Add.int v1 v3
  Jump -> header
exit:
  Return v1
)",
                                 share);
  return run_pass_on(text, [](Graph& graph) {
    split_rare_paths(graph);
    hoist_loop_invariants(graph);
  });
}

TEST(SplitRarePaths, ALoadIsRepeatedOnlyAfterTheRarePath) {
  EXPECT_EQ(split_and_hoist(0.01).shape,
            "Jump | Phi Poll Load Jump | Phi Poll Branch | Branch | Add Jump | Fence Add Jump | Return");
}

TEST(SplitRarePaths, LeavesAFrequentPathInTheLoop) { EXPECT_EQ(split_and_hoist(0.1).count("Poll"), 1U); }

}  // namespace
}  // namespace weft::jit
