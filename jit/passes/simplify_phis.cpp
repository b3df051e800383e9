#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

// Null if the phi has two inputs that are neither each other nor itself.
Node* only_value_of(const Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    input = resolve(input);
    if (input == phi || input == only) continue;
    if (only) return nullptr;
    only = input;
  }
  return only;
}

}  // namespace

bool simplify_phis(Graph& graph) {
  bool replaced_any = false;
  for (bool changed = true; changed; replaced_any |= changed) {
    changed = false;
    for (Block* block : graph.blocks) {
      for (Node* phi : block->phis) {
        if (phi->replacement) continue;
        phi->replacement = only_value_of(phi);
        changed |= phi->replacement != nullptr;
      }
    }
  }
  if (replaced_any) graph.apply_replacements();
  return replaced_any;
}

}  // namespace weft::jit
