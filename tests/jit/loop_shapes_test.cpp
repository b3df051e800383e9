// Loops over long counters and raw memory, and those whose test is not the plain one.
#include "jit/backend.h"
#include "jit/ir/dead_code.h"
#include "tests/jit/pass_testing.h"

namespace weft::jit {
namespace {

// v0 and v1 are longs, v2 an int and v3 an object. v4 counts from 0, and v5 is its next value.
struct ShapedLoop {
  std::string_view type = "long", step = "1L", top = "Branch v4 v0 if=lt -> body exit", body = "";
  std::string_view bottom = "Jump -> last";
  int hoisting = kHoistsSureChecks;

  PassResult after(bool (*pass)(Graph&)) const {
    std::string text = fmt::format(R"(
entry:
  v0 = Parameter.long value=0
  v1 = Parameter.long value=1
  v2 = Parameter.int value=2
  v3 = Parameter.ref value=3
  Jump -> header
header: probability=0.99 <- entry last
  v4 = Phi.{0} {1} v5
  Poll value={6} state=[@4 v4]
  {3}
body: probability=0.99
  {4}
  v5 = Add.{0} v4 {2}
  {5}
last:
  Jump -> header
exit:
  Return v4
)",
                                   type, type == "long" ? "0L" : "0", step, top, body, bottom, hoisting);
    return run_pass_on(text, [&](Graph& graph) {
      pass(graph);
      simplify(graph);
      remove_dead_code(graph);
      merge_blocks(graph);
    });
  }
};

TEST(MakeLoopsCounted, ADoLoopIsLeftWithItsLastIteration) {
  auto counted = [](std::string_view bottom) {
    return ShapedLoop{.type = "int", .step = "3", .top = "Jump -> body", .body = "Fence", .bottom = bottom}.after(
        make_loops_counted);
  };
  PassResult below = counted("Branch v5 v2 if=lt -> last exit");
  EXPECT_EQ(below.count("Fence"), 2U) << below.text;
  EXPECT_EQ(below.count("Poll"), 2U);
  EXPECT_EQ(below.count("Max.int v2 -2147483645"), 1U) << below.text;
  EXPECT_EQ(counted("Branch v5 v2 if=le -> last exit").count("Max.int v2 -2147483646"), 1U);
  EXPECT_EQ(counted("Branch v5 v2 if=gt -> last exit").count("Fence"), 1U) << "it moves away from the limit";
}

TEST(MakeLoopsCounted, BetsThatAnInequalityIsReachedFromBelow) {
  ShapedLoop loop = {.top = "Branch v4 v0 if=ne -> body exit"};
  PassResult result = loop.after(make_loops_counted);
  EXPECT_EQ(result.count("Guard 0L v0 if=le") + result.count("v0 if=lt"), 2U) << result.text;
  loop.hoisting = kHoistsNoChecks;
  EXPECT_EQ(loop.after(make_loops_counted).count("if=ne"), 1U);
  loop = {.step = "2L", .top = loop.top};
  EXPECT_EQ(loop.after(make_loops_counted).count("if=ne"), 1U) << "it may step over the limit";
}

TEST(MakeLoopsCounted, BetsThatALongLimitFitsAnIntCounter) {
  ShapedLoop loop = {.type = "int", .step = "1", .top = "v6 = Convert.long v4\n Branch v6 v0 if=lt -> body exit"};
  EXPECT_EQ(loop.after(make_loops_counted).shape, "Convert Convert Guard Jump | Phi Poll Branch | Add Jump | Return");
}

TEST(UnrollLoops, ALongLimitDoesNotWrapEither) {
  EXPECT_EQ(ShapedLoop{}.after(unroll_loops).count("Max.long v0 -9223372036854775805L"), 1U);
}

TEST(HoistRangeChecks, BoundsALongCounterAndItsFactor) {
  auto hoisted = [](std::string_view body) { return ShapedLoop{.body = body}.after(hoist_range_checks); };
  PassResult scaled = hoisted("v6 = Mul.long v4 8L\n Guard v6 v1 if=ult state=[@9]");
  EXPECT_EQ(scaled.count("if=ult"), 0U) << scaled.text;
  EXPECT_EQ(scaled.count("1099511627776L if=le reason"), 1U) << scaled.text;
  EXPECT_EQ(hoisted("v6 = Convert.int v4\n Guard v6 v2 if=ult state=[@9]").count("if=ult"), 0U);
  EXPECT_EQ(hoisted("v6 = Mul.long v4 v1\n Guard v6 v1 if=ult state=[@9]").count("if=ult"), 1U);
}

TEST(HoistRangeChecks, AWidenedIntMustNotWrap) {
  ShapedLoop loop = {.type = "int",
                     .step = "1",
                     .top = "Branch v4 v2 if=lt -> body exit",
                     .body = "v6 = Mul.int v4 4\n v7 = Convert.long v6\n Guard v7 v1 if=ult state=[@9]"};
  PassResult result = loop.after(hoist_range_checks);
  EXPECT_EQ(result.count("if=ult"), 0U);
  EXPECT_EQ(result.count("2147483647L if=le reason"), 1U) << result.text;
}

TEST(HoistRangeChecks, ChecksAlignmentOnceIfStepsKeepIt) {
  auto hoisted = [](std::string_view step) {
    ShapedLoop loop = {.step = step, .body = "v6 = Add.long v1 v4\n Guard v6 7L if=nobits state=[@9]"};
    return before_loop(loop.after(hoist_range_checks)).ends_with("Guard Jump");
  };
  EXPECT_TRUE(hoisted("8L"));
  EXPECT_FALSE(hoisted("4L"));
}

class VectorizeRawLoops : public testing::Test {
  void SetUp() override {
    if (!is_supported(Opcode::kLoad, BasicType::kInt)) GTEST_SKIP() << "no AVX2";
  }
};

TEST_F(VectorizeRawLoops, DifferentAddressesMustLieAVectorApart) {
  auto copy_from = [](std::string_view source, std::string_view step = "4L") {
    std::string body = fmt::format(
        "v6 = Add.long v0 v4\n v7 = Add.long v1 v4\n v8 = Load.int {} 0 memory=I\n Store v6 0 v8 memory=I location=19",
        source);
    return ShapedLoop{.step = step, .body = body}.after(vectorize_loops);
  };
  EXPECT_EQ(copy_from("v6").count("Load.vector"), 1U);
  EXPECT_EQ(copy_from("v6").count("62L if=ugt"), 0U);
  EXPECT_EQ(copy_from("v7").count("62L if=ugt"), 1U) << copy_from("v7").text;
  EXPECT_EQ(copy_from("v6", "8L").count("vector"), 0U) << "it leaves gaps";
}

TEST_F(VectorizeRawLoops, ADescendingVectorEndsAtItsFirstElement) {
  ShapedLoop loop = {.step = "-8L",
                     .top = "Branch v4 v0 if=gt -> body exit",
                     .body = "v6 = Add.long v1 v4\n Store v6 0 v4 memory=J location=19"};
  PassResult result = loop.after(vectorize_loops);
  EXPECT_EQ(result.count("value=-24"), 1U) << result.text;
  EXPECT_EQ(result.count("Broadcast.vector -32L"), 1U) << result.text;
}

TEST_F(VectorizeRawLoops, AnOpaqueFieldIsTestedBeforeEachStrip) {
  auto storing = [](std::string_view value) {
    std::string body = fmt::format(R"(v6 = Load.int v3 0 value=16 memory=I mode=opaque location=100
  Guard v6 0 if=ge state=[@9]
  v7 = Add.long v1 v4
  Store v7 0 {} memory=I location=19)",
                                   value);
    return ShapedLoop{.step = "4L", .body = body}.after(vectorize_loops);
  };
  PassResult result = storing("v2");
  EXPECT_EQ(result.count("mode=opaque"), 2U) << result.text;
  EXPECT_EQ(result.count("if=ge"), 2U);
  EXPECT_EQ(storing("v6").count("vector"), 0U);
}

}  // namespace
}  // namespace weft::jit
