// The IR as text, for dumps and tests.
//
//   b0:
//     v0 = Parameter.ref value=0
//     Guard v0 null if=ne reason=1 state=[0x0 @3 v0 _ | 7] ; locals, then operands; callers follow in more brackets
//     v1 = Load.int v0 0 value=12 memory=B mode=volatile
//     Branch v1 10 if=lt -> b1 b2
//   b1: cold
//     Jump -> b2
//   b2: <- b0 b1                                          ; the order of phi inputs; by default that of the text
//     v2 = Phi.long 1L 2L
//     Return v2
//
// Constants are written in place: 7, 7L, 1.5F, 1.5D, null, #0 for an object and &0 for an eliminated one.
#pragma once

#include <string>
#include <string_view>

#include "jit/ir/graph.h"

namespace weft::jit {

std::string to_text(const Node& node);
std::string to_text(const Graph& graph);
// Into a new graph. Returns what is wrong with the syntax, or an empty string.
std::string parse_graph(std::string_view text, Graph& graph);

}  // namespace weft::jit
