#include "jit/ir/dead_code.h"
#include "tests/jit/pass_testing.h"

namespace weft::jit {
namespace {

template <bool (*kPass)(Graph&)>
void run_and_clean_up(Graph& graph) {
  kPass(graph);
  simplify(graph);
  remove_dead_code(graph);
  merge_blocks(graph);
}

// Adds the counter up.
std::string summing_loop(std::string_view first, std::string_view test, std::string_view step) {
  return fmt::format(R"(
entry:
  v0 = Parameter.int value=0
  Jump -> header
header: probability=0.99 <- entry last
  v1 = Phi.int {} v4
  v2 = Phi.int 0 v3
  Poll state=[@4 v1 v2]
  Branch v1 {} -> last exit
last:
  v3 = Add.int v2 v1
  v4 = Add.int v1 {}
  Jump -> header
exit:
  Return v2
)",
                     first, test, step);
}

TEST(UnrollShortLoops, CountsIterationsExactly) {
  auto unrolled = [](auto... loop) { return run_pass_on(summing_loop(loop...), run_and_clean_up<unroll_short_loops>); };
  auto returns = [](int sum) { return fmt::format("b0:\n  Return {}\n", sum); };
  EXPECT_EQ(unrolled("0", "4 if=lt", "1").text, returns(6));
  EXPECT_EQ(unrolled("0", "4 if=le", "2").text, returns(6));
  EXPECT_EQ(unrolled("5", "0 if=gt", "-2").text, returns(9));
  EXPECT_EQ(unrolled("5", "5 if=lt", "1").text, returns(0));
  EXPECT_EQ(unrolled("2147483646", "2147483647 if=le", "1").count("Poll"), 1U) << "it wraps, and never ends";
  EXPECT_EQ(unrolled("0", "1000 if=lt", "1").count("Poll"), 1U);
}

TEST(UnrollLoops, TheMainLoopStopsShortOfTheLimitWithoutWrapping) {
  PassResult result = run_pass_on(summing_loop("0", "v0 if=lt", "2"), run_and_clean_up<unroll_loops>);
  EXPECT_EQ(result.shape,
            "Max Add Jump | Phi Phi Branch | Poll Add Add Add Add Add Add Add Add Jump | Jump | Phi Phi Poll Branch | "
            "Add Add Jump | Return");
  EXPECT_EQ(result.count("Max.int v0 -2147483642"), 1U) << result.text;
  EXPECT_EQ(run_pass_on(summing_loop("0", "v0 if=ge", "-1"), unroll_loops).count("Min.int v0 2147483644"), 1U);
}

TEST(PeelLoops, LeavesAnInvariantCheckToTheFirstIteration) {
  std::string text = loop_around("Guard v0 null if=ne state=[@9 v2]\n Fence", "lt", kHoistsNoChecks);
  PassResult result = run_pass_on(text, run_and_clean_up<peel_loops>);
  EXPECT_EQ(result.shape, "Branch | Guard Fence Jump | Phi Poll Branch | Fence Add Jump | Return");
  EXPECT_EQ(result.count("state=[0x0 @9 0]"), 1U) << result.text;
}

TEST(UnswitchLoops, MakesALoopForEachOutcomeAndMergesTheirResults) {
  PassResult result = run_pass_on(R"(
entry:
  v0 = Parameter.int value=0
  Jump -> header
header: <- entry last
  v1 = Phi.int 0 v2
  Poll state=[@4 v1]
  Branch v1 100 if=lt -> body exit
body:
  Branch v0 0 -> fence last
fence:
  Fence
  Jump -> last
last:
  v2 = Add.int v1 1
  Jump -> header
exit:
  Guard v0 7 state=[@20 v1]
  Return v1
)",
                                  run_and_clean_up<unswitch_loops>);
  EXPECT_EQ(result.shape,
            "Branch | Jump | Phi Poll Branch | Fence Add Jump | Jump | Phi Poll Branch | Add Jump | Phi Guard Return");
}

TEST(HoistInvariants, TakesACheckFromASideOfTheLoopOnlyWhenAllowed) {
  constexpr std::string_view kAside =
      "Branch v2 5 -> aside after\naside:\n Guard v0 null if=ne state=[@9]\n Jump -> after\nafter:";
  EXPECT_EQ(run_pass_on(loop_around(kAside, "lt", kHoistsLikelyChecks), hoist_loop_invariants).count("reason=6"), 1U);
  EXPECT_EQ(before_loop(run_pass_on(loop_around(kAside, "lt", kHoistsSureChecks), hoist_loop_invariants)), "Jump");
}

TEST(HoistInvariants, KeepsALoadThatEachPathHasCheckedForItself) {
  std::string text = loop_around(R"(
  Branch v2 5 -> left right
left:
  Guard v0 null if=ne state=[@9]
  Jump -> join
right:
  Guard v0 null if=ne state=[@12]
  Jump -> join
join:
  v4 = Load.int v0 0 value=8 memory=I location=100
)");
  EXPECT_EQ(before_loop(run_pass_on(text, hoist_loop_invariants)), "Jump");
}

TEST(HoistInvariants, CarriesAFieldThatOnlyTheLoopChanges) {
  std::string text = loop_around(R"(
  v4 = Load.int v0 0 value=8 memory=I location=100
  Branch v4 v2 -> change after
change:
  v5 = Add.int v4 1
  Store v0 0 v5 value=8 memory=I location=100
  Jump -> after
after:
)");
  EXPECT_EQ(run_pass_on(text, hoist_loop_invariants).shape,
            "Load Jump | Phi Phi Poll Branch | Branch | Add Store Jump | Phi Jump | Add Jump | Return");
}

TEST(HoistRangeChecks, ChecksBothEndsOfAScaledIndex) {
  std::string text = loop_around("v4 = Mul.int v2 -3\n v5 = Add.int v4 30\n Guard v5 31 if=ult reason=2 state=[@9]");
  PassResult result = run_pass_on(text, run_and_clean_up<hoist_range_checks>);
  EXPECT_EQ(before_loop(result), "Convert Add Mul Add Select Guard Jump") << result.text;
  EXPECT_EQ(result.count("reason=2"), 0U);
}

TEST(ApplyRanges, DropsOnlyChecksThatCannotFail) {
  auto is_dropped = [](std::string_view index, std::string_view test = "lt") {
    std::string body = fmt::format(
        "v5 = ArrayLength.int v0\n Guard v1 v5 if=le state=[@8]\n v6 = Add.int v5 -1\n"
        "v4 = {}\n Guard v4 v5 if=ult reason=2 state=[@9]",
        index);
    return run_pass_on(loop_around(body, test, kHoistsNoChecks), apply_ranges).count("reason=2") == 0;
  };
  EXPECT_TRUE(is_dropped("Add.int v2 0"));
  EXPECT_TRUE(is_dropped("Shr.int v2 1"));
  EXPECT_TRUE(is_dropped("Min.int v2 77"));
  EXPECT_FALSE(is_dropped("Add.int v2 0", "le"));
  EXPECT_FALSE(is_dropped("Add.int v2 1"));
  EXPECT_FALSE(is_dropped("Add.int v2 -1"));
  EXPECT_FALSE(is_dropped("And.int v2 v6", "ne")) << "the array may be empty";
}

TEST(ApplyRanges, KnowsThatACounterWhichMayWrapCanBeNegative) {
  auto is_marked = [](std::string_view test, std::string_view step) {
    return run_pass_on(summing_loop("0", test, step), apply_ranges).count("flags=32") != 0;
  };
  EXPECT_TRUE(is_marked("v0 if=lt", "1"));
  EXPECT_TRUE(is_marked("1000 if=lt", "2"));
  EXPECT_FALSE(is_marked("v0 if=lt", "2"));
  EXPECT_FALSE(is_marked("v0 if=le", "1"));
}

constexpr std::string_view kThreeNeighbours = R"(
b0:
  v0 = Parameter.ref value=0
  v1 = Parameter.int value=1
  v2 = ArrayLength.int v0
  Guard v1 v2 if=ult reason=2 state=[@1]
  v3 = Load.int v0 v1 value=12 shift=2 memory=I location=10
  v4 = Add.int v1 -1
  Guard v4 v2 if=ult reason=2 state=[@2]
  Store v0 v4 v3 value=12 shift=2 memory=I location=10
  v5 = Add.int v4 3
  Guard v5 v2 if=ult reason=2 state=[@3]
  Store v0 v5 v3 value=12 shift=2 memory=I location=10
  Return
)";

TEST(MergeRangeChecks, ChecksTheEndsInPlaceOfTheFirst) {
  PassResult result = run_pass_on(kThreeNeighbours, merge_range_checks);
  EXPECT_EQ(result.shape, "ArrayLength Add Guard Add Guard Load Add Store Add Store Return");
  EXPECT_EQ(result.count("@1]"), 2U);
  EXPECT_EQ(result.count("Add.int v1 2"), 1U);
}

TEST(ShareIndices, TurnsDistancesIntoOffsets) {
  PassResult result = run_pass_on(kThreeNeighbours, share_indices);
  EXPECT_EQ(result.count("Store v0 v1 v"), 2U) << result.text;
  EXPECT_EQ(result.count("value=8 shift=2") + result.count("value=20 shift=2"), 2U);
}

TEST(RemoveShortLoopPolls, KeepsThatOfALongLoop) {
  EXPECT_EQ(run_pass_on(summing_loop("0", "200 if=lt", "1"), remove_short_loop_polls).count("Poll"), 0U);
  EXPECT_EQ(run_pass_on(summing_loop("0", "v0 if=lt", "1"), remove_short_loop_polls).count("Poll"), 1U);
}

}  // namespace
}  // namespace weft::jit
