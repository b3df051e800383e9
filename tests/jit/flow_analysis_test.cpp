#include "jit/frontend/flow_analysis.h"

#include <gtest/gtest.h>

#include "objects/bytecodes.h"

namespace weft::jit {
namespace {

using enum weft::Opcode;

struct CodeByte {
  CodeByte(weft::Opcode opcode) : value(static_cast<uint8_t>(opcode)) {}
  CodeByte(int operand) : value(static_cast<uint8_t>(operand)) {}
  uint8_t value;
};

struct FlowMethod : Method {
  FlowMethod(std::initializer_list<CodeByte> listing, std::vector<ExceptionHandler> table = {})
      : Method{}, exception_table(std::move(table)) {
    for (CodeByte byte : listing) bytes.push_back(byte.value);
    code = bytes;
    handlers = exception_table;
    max_locals = 4;
  }

  std::vector<uint8_t> bytes;
  std::vector<ExceptionHandler> exception_table;
};

// clang-format off
const std::initializer_list<CodeByte> kNestedLoops = {
    /*  0 */ kNop,
    /*  1 */ kIload0, kIfeq, 0, 19,   // The outer header; leaves to 21.
    /*  5 */ kIconst0, kIstore1,
    /*  7 */ kIinc, 1, 1, kIload1, kIfne, 0xff, -4,  // The inner loop.
    /* 14 */ kIinc, 0, -1, kNop, kGoto, 0xff, -17,
    /* 21 */ kLload2, kLreturn};
// clang-format on

TEST(FlowAnalysis, FindsNestedLoopsAndWhatTheyAssign) {
  FlowMethod method(kNestedLoops);
  FlowAnalysis flow(method);
  EXPECT_TRUE(flow.is_reducible());
  const FlowAnalysis::Block &outer = flow.block_at(1), &inner = flow.block_at(7);
  ASSERT_TRUE(outer.is_loop_header && inner.is_loop_header);
  EXPECT_EQ(inner.loop_depth, 2);
  EXPECT_EQ(flow.block_at(21).loop_depth, 0);
  EXPECT_TRUE(flow.is_assigned_in_loop(outer, 0) && flow.is_assigned_in_loop(outer, 1));
  EXPECT_FALSE(flow.is_assigned_in_loop(inner, 0));
  EXPECT_FALSE(flow.is_live(1, 1));
  EXPECT_TRUE(flow.is_live(7, 0) && flow.is_live(7, 1) && flow.is_live(7, 2));
  EXPECT_EQ(flow.type_of_local(7, 2), BasicType::kLong);
}

TEST(FlowAnalysis, KeepsAnInnerLoopApartWhenEnteredThere) {
  FlowMethod method(kNestedLoops);
  FlowAnalysis flow(method, 7);
  EXPECT_TRUE(flow.is_reducible());
  EXPECT_TRUE(flow.blocks()[0].is_loop_header);
  EXPECT_EQ(flow.successor(flow.block_at(5), 7), 0U);
  EXPECT_EQ(flow.block_at(7).loop_depth, 2);
  EXPECT_FALSE(flow.is_assigned_in_loop(flow.block_at(7), 0));
}

TEST(FlowAnalysis, NoticesASecondEntry) {
  FlowMethod method({kIload0, kIfeq, 0, 4, kNop, kIload1, kIfeq, 0xff, -2, kReturn});
  EXPECT_FALSE(FlowAnalysis(method).is_reducible());
}

TEST(FlowAnalysis, KeepsWhatAHandlerReadsLiveThroughItsRange) {
  FlowMethod method({kIconst0, kIstore1, kAload0, kArrayLength, kIstore1, kIconst0, kIreturn, kPop, kIload1, kIreturn},
                    {{2, 5, 7, 0}});
  FlowAnalysis flow(method);
  EXPECT_FALSE(flow.is_live(1, 1));
  EXPECT_TRUE(flow.is_live(2, 1) && flow.is_live(4, 1));
  EXPECT_FALSE(flow.is_live(5, 1));
}

}  // namespace
}  // namespace weft::jit
