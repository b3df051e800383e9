#include "jit/ir/dead_code.h"
#include "objects/class.h"
#include "tests/jit/pass_testing.h"

namespace weft::jit {
namespace {

class ObjectPasses : public testing::Test {
 protected:
  ObjectPasses() { klass_.instance_size = 24; }

  // {0} in `text` is the class. v0 and v1 are parameters.
  template <typename Pass>
  PassResult run(std::string_view text, Pass pass) {
    return run_pass_on("b0:\n v0 = Parameter.ref value=0\n v1 = Parameter.int value=1\n" +
                           fmt::format(fmt::runtime(text), reinterpret_cast<intptr_t>(&klass_)),
                       pass);
  }

  PassResult replace_partly(std::string_view text) {
    return run(text, [](Graph& graph) {
      graph.stand_in = graph.object_constant(0);
      while (replace_scalars(graph)) simplify_phis(graph);
      remove_checkpoints(graph);
      remove_dead_code(graph);
    });
  }

  Class klass_{};
};

TEST_F(ObjectPasses, AnObjectIsMadeOnlyWhereItEscapes) {
  auto after_escape = [&](std::string_view ending) {
    return replace_partly(std::string(R"(
  v2 = New.ref {0}L state=[@0]
  Store v2 0 v1 value=8 memory=I location=100
  Branch v1 0 -> escape stay
escape:
  Checkpoint state=[@5 v2]
  Call 1L v2 state=[@6 v2]
  )") + std::string(ending) +
                          R"(
stay:
  Checkpoint state=[@9 v2]
  Jump -> end
end:
  v3 = Load.int v2 0 value=8 memory=I location=100
  Return v3
)");
  };
  PassResult apart = after_escape("Return 0");
  EXPECT_EQ(apart.shape, "Branch | New Store Call Return | Jump | Return");
  EXPECT_EQ(apart.count(" object"), 1U) << "only the allocation's own state describes it";
  EXPECT_EQ(after_escape("Jump -> end").shape, "New Store Branch | Call Jump | Jump | Load Return");
}

constexpr std::string_view kReplacedInALoop = R"(
  v2 = New.ref {0}L state=[@0]
  Jump -> header
header: <- b0 body
  v3 = Phi.ref v2 v5
  Poll state=[@4 v3 KEPT]
  v4 = Load.int v3 0 value=8 memory=I location=100
  Branch v4 v1 if=lt -> body exit
body:
  v5 = New.ref {0}L state=[@9 v3]
  v6 = Add.int v4 1
  Store v5 0 v6 value=8 memory=I location=100
  Jump -> header
exit:
  Checkpoint state=[@20 v3]
  Return v3
)";

TEST_F(ObjectPasses, ALoopCarriesFieldsUnlessTheFirstObjectHasAnotherName) {
  auto keeping = [&](std::string_view value) {
    std::string text(kReplacedInALoop);
    return replace_partly(text.replace(text.find("KEPT"), 4, value)).shape;
  };
  EXPECT_EQ(keeping("_"), "Jump | Phi Poll Branch | Add Jump | New Store Return");
  EXPECT_EQ(keeping("v2"), "New Jump | Phi Poll Load Branch | New Add Store Jump | Return");
}

TEST_F(ObjectPasses, AnObjectThatMayBeNullIsTestedAndMadeByItsIdentity) {
  PassResult result = replace_partly(R"(
  Branch v1 0 -> make join
make:
  v2 = New.ref {0}L state=[@0]
  Jump -> join
join: probability=0.1 <- b0 make
  v3 = Phi.ref null v2
  Branch v3 v0 -> escape stay
escape:
  Checkpoint state=[@5 v3]
  Return v3
stay:
  Return null
)");
  EXPECT_EQ(result.shape, "Branch | Jump | Phi Branch | Return | Branch | New Jump | Jump | Phi Return");
  EXPECT_EQ(result.count("Phi.ref null #0"), 1U) << result.text;
}

TEST_F(ObjectPasses, ALockIsHeldAcrossAGuardButNotAcrossASafepoint) {
  auto between_locks = [&](std::string_view node) {
    return run(fmt::format("MonitorEnter v0 state=[@1]\n MonitorExit v0 state=[@2]\n {}\n MonitorEnter v0 state=[@4]\n"
                           "MonitorExit v0 state=[@5]\n Return",
                           node),
               coarsen_locks)
        .shape;
  };
  EXPECT_EQ(between_locks("v2 = Add.int v1 1"), "MonitorEnter Add MonitorExit Return");
  EXPECT_EQ(between_locks("Guard v1 0 state=[@3]"),
            "MonitorEnter Branch | MonitorExit Return | MonitorExit Deoptimize");
  EXPECT_EQ(between_locks("Poll state=[@3]"), "MonitorEnter MonitorExit Poll MonitorEnter MonitorExit Return");
  EXPECT_EQ(run("MonitorExit v0 state=[@2]\n MonitorEnter v0 state=[@4]\n Return", coarsen_locks).shape,
            "MonitorExit MonitorEnter Return")
      << "the thread may not hold it";
}

TEST_F(ObjectPasses, AStoreGoesOnlyIfNobodyCanSeeIt) {
  const std::pair<const char*, bool> cases[] = {
      {"v2 = Load.int v0 0 value=12 memory=I location=200", true},
      {"v2 = Load.int v0 0 value=8 memory=I location=100", false},
      {"v2 = Load.int v0 0 value=12 memory=I location=200 mode=volatile", false},
      {"Store v0 0 v0 value=12 memory=L location=200", false},
      {"Guard v1 0 state=[@3]", false},
  };
  for (auto [between, goes] : cases) {
    std::string text = fmt::format(
        "Store v0 0 77 value=8 memory=I location=100\n {}\n Store v0 0 v1 value=8 memory=I location=100\n Return",
        between);
    EXPECT_EQ(run(text, remove_dead_stores).count("77") == 0, goes) << between;
  }
  PassResult fresh = run(R"(
  v2 = New.ref {0}L state=[@0]
  Store v2 0 0 value=8 memory=I location=100
  Call 1L v2 state=[@1]
  Store v2 0 0 value=12 memory=I location=200
  Return
)",
                         remove_dead_stores);
  EXPECT_EQ(fresh.shape, "New Call Store Return");
}

TEST_F(ObjectPasses, OnlyTheNewestObjectNeedsNoBarriers) {
  PassResult result = run(R"(
  v2 = New.ref {0}L state=[@0]
  v3 = New.ref {0}L state=[@1]
  Store v2 0 v0 value=8 memory=L location=100
  Store v3 0 v0 value=8 memory=L location=200
  Poll state=[@2]
  Store v3 0 v0 value=16 memory=L location=300
  Return
)",
                          elide_barriers);
  EXPECT_EQ(result.count("flags="), 1U);
  EXPECT_EQ(result.count(fmt::format("location=200 flags={}", kNoBarrier | kUnreported)), 1U);
}

}  // namespace
}  // namespace weft::jit
