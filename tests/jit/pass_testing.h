// Runs a pass on a graph that is given as text.
#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>

#include "jit/ir/control_flow.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/passes/passes.h"

namespace weft::jit {

// The opcodes of each block after `pass`, as in "Parameter Jump | Phi Return".
struct PassResult {
  std::string shape, text;

  size_t count(std::string_view word) const {
    size_t found = 0;
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
    return found;
  }
};

template <typename Pass>
PassResult run_pass_on(std::string_view text, Pass pass) {
  Arena arena;
  Graph graph(arena);
  EXPECT_EQ(parse_graph(text, graph), "");
  analyze_control_flow(graph);
  pass(graph);
  EXPECT_EQ(verify(graph), "");
  std::string shape;
  for (const Block* block : graph.blocks) {
    if (!shape.empty()) shape += " |";
    for (const ArenaVector<Node*>* nodes : {&block->phis, &block->nodes}) {
      for (const Node* node : *nodes) {
        if (!node->is(Opcode::kParameter))
          shape += fmt::format("{}{}", shape.empty() ? "" : " ", name_of(node->opcode));
      }
    }
  }
  return {shape, to_text(graph)};
}

// v0 is an object, v1 the limit and v2 the counter, which `body` follows the test of.
inline std::string loop_around(std::string_view body, std::string_view test = "lt", int may_speculate = 1) {
  return fmt::format(R"(
entry:
  v0 = Parameter.ref value=0
  v1 = Parameter.int value=1
  Jump -> header
header: <- entry last
  v2 = Phi.int 0 v3
  Poll value={} state=[@4 v0 v1 v2]
  Branch v2 v1 if={} -> body exit
body:
  {}
  Jump -> last
last:
  v3 = Add.int v2 1
  Jump -> header
exit:
  Return
)",
                     may_speculate, test, body);
}

inline std::string before_loop(const PassResult& result) { return result.shape.substr(0, result.shape.find(" |")); }

}  // namespace weft::jit
