#include "objects/class.h"
#include "tests/jit/pass_testing.h"

namespace weft::jit {
namespace {

constexpr std::string_view kCheckedLoad = R"(
  Guard v0 null if=ne reason=2 state=[@9 v0 v1 v2]
  v4 = Load.int v0 0 value=8 memory=I location=100
)";

TEST(SimplifyPhis, RemovesACycleWithOneValue) {
  PassResult result = run_pass_on(R"(
entry:
  Jump -> outer
outer: <- entry latch
  v0 = Phi.int 7 v1
  Jump -> inner
inner: <- outer inner
  v1 = Phi.int v0 v1
  v2 = Phi.int 0 v1
  Branch v2 0 -> inner latch
latch:
  Branch v2 1 -> outer exit
exit:
  Return v1
)",
                                  simplify_phis);
  EXPECT_EQ(result.shape, "Jump | Jump | Phi Branch | Branch | Return");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Return 7", result.text);
}

TEST(HoistInvariants, MovesACheckedLoadWithTheStateOfTheEntry) {
  PassResult result = run_pass_on(loop_around(kCheckedLoad), hoist_loop_invariants);
  EXPECT_EQ(before_loop(result), "Guard Load Jump");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "reason=5 state=[0x0 @4 v0 v1 0]", result.text);
}

TEST(HoistInvariants, LeavesALoadThatTheLoopMayChangeOrOrder) {
  const std::pair<const char*, const char*> cases[] = {
      {"Store v0 0 v2 value=12 memory=I location=200", "Guard Load Jump"},
      {"Store v0 v2 v2 value=8 memory=I location=100", "Guard Jump"},
      {"Store v0 0 v2 value=12 memory=I", "Guard Jump"},
      {"v5 = Load.int v0 0 value=12 memory=I location=200 mode=volatile", "Guard Jump"},
      {"v5 = Load.int v0 0 value=12 memory=I location=200 mode=opaque", "Guard Load Jump"},
      {"Call 1L state=[@9]", "Guard Jump"},
  };
  for (auto [other, expected] : cases) {
    std::string text = loop_around(std::string(kCheckedLoad) + other);
    EXPECT_EQ(before_loop(run_pass_on(text, hoist_loop_invariants)), expected) << other;
  }
}

TEST(HoistInvariants, KeepsALoadBelowTheTestThatProtectsIt) {
  EXPECT_EQ(before_loop(run_pass_on(loop_around(kCheckedLoad, "lt", 0), hoist_loop_invariants)), "Jump");
  std::string text = loop_around(R"(
  Branch v0 null -> exit safe
safe:
  v4 = Load.int v0 0 value=8 memory=I location=100
  v5 = Mul.int v1 v1
)");
  EXPECT_EQ(before_loop(run_pass_on(text, hoist_loop_invariants)), "Mul Jump");
}

TEST(HoistRangeChecks, TakesOnlyThoseOfTheCounter) {
  auto stays_in_loop = [](std::string_view index, std::string_view test, int may_speculate = 1) {
    std::string body = fmt::format("v4 = {}\n Guard v4 10 if=ult reason=2 state=[@9]", index);
    return run_pass_on(loop_around(body, test, may_speculate), hoist_range_checks).text.find("reason=2") !=
           std::string::npos;
  };
  EXPECT_FALSE(stays_in_loop("Add.int v2 1", "lt"));
  EXPECT_FALSE(stays_in_loop("Add.int v1 v2", "le"));
  EXPECT_TRUE(stays_in_loop("Add.int v2 1", "lt", 0));
  EXPECT_TRUE(stays_in_loop("Add.int v2 1", "ne"));
  EXPECT_TRUE(stays_in_loop("Add.int v2 1", "gt"));
  EXPECT_TRUE(stays_in_loop("Mul.int v2 v2", "lt"));
}

TEST(Simplify, DropsWhatADominatorHasSettled) {
  PassResult result = run_pass_on(R"(
entry:
  v0 = Parameter.int value=0
  v1 = Add.int v0 1
  Guard v1 9 if=lt state=[@0]
  v2 = Add.int v0 1
  Guard v2 9 if=ne state=[@1]
  Branch v2 9 if=ge -> never always
never:
  Return 0
always:
  Guard v2 9 if=ult state=[@2]
  Guard v2 9 if=eq state=[@3]
  Return 1
)",
                                  simplify);
  EXPECT_EQ(result.shape, "Add Guard Jump | Guard Deoptimize");
}

class ReplaceScalars : public testing::Test {
 protected:
  ReplaceScalars() { klass_.instance_size = 24; }

  // {0} in `text` is the class.
  PassResult run(std::string_view text) {
    return run_pass_on(fmt::format(fmt::runtime(text), reinterpret_cast<intptr_t>(&klass_)), [](Graph& graph) {
      while (replace_scalars(graph)) simplify_phis(graph);
    });
  }

  Class klass_{};
};

TEST_F(ReplaceScalars, MergesFieldsAndDescribesObjectsToDeoptimization) {
  PassResult result = run(R"(
entry:
  v0 = Parameter.int value=0
  v1 = New.ref {0}L state=[@0]
  v2 = New.ref {0}L state=[@1 v1]
  Store v2 0 v1 value=12 memory=L location=200
  Branch v0 0 -> change merge
change:
  Store v1 0 v0 value=8 memory=B location=100
  Jump -> merge
merge:
  Guard v0 1 state=[@2 v2]
  v3 = Load.ref v2 0 value=12 memory=L location=200
  v4 = Load.int v3 0 value=8 memory=B location=100
  Return v4
)");
  EXPECT_EQ(result.shape, "Branch | Narrow Jump | Phi Guard Return");
  size_t inner = result.text.find(" object");
  ASSERT_NE(inner, std::string::npos);
  EXPECT_NE(result.text.find(" object", inner + 1), std::string::npos);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "@2 &", result.text);
}

TEST_F(ReplaceScalars, CountsALockInsteadOfTakingIt) {
  PassResult result = run(R"(
entry:
  v0 = New.ref {0}L state=[@0]
  MonitorEnter v0 state=[@1 locked=v0]
  Poll state=[@2 locked=v0]
  MonitorExit v0 state=[@3 locked=v0]
  Return
)");
  EXPECT_EQ(result.shape, "Add Poll Guard Add Return");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "locked=&", result.text);
}

TEST_F(ReplaceScalars, KeepsWhatEscapes) {
  for (const char* use : {"Call 1L v1 state=[@1]", "Store v0 0 v1 value=8 memory=L location=100", "KeepAlive v1",
                          "v2 = Load.int v1 0 value=4 memory=I location=18", "v2 = Load.int v1 0 value=8 memory=I"}) {
    std::string text =
        "entry:\n v0 = Parameter.ref value=0\n v1 = New.ref {0}L state=[@0]\n" + std::string(use) + "\n Return";
    EXPECT_TRUE(run(text).shape.starts_with("New")) << use;
  }
}

}  // namespace
}  // namespace weft::jit
