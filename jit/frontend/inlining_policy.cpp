// Which calls are inlined. The more often a site runs for each entry of the graph, the larger a callee it is worth.
#include <algorithm>

#include "base/flags.h"
#include "jit/frontend/parser.h"
#include "objects/compiled_code.h"

namespace weft::jit {
namespace {

// No larger than the call that it replaces.
constexpr size_t kTrivialBytes = 8;
constexpr float kColdFrequency = 0.01F, kHotFrequency = 0.25F;
// Beyond these, only trivial methods and those that must be inlined are; and then none.
constexpr uint32_t kMaxInlinedDepth = 15, kMaxScopes = 80;
constexpr uint32_t kMaxNodes = 40000;
// For all interpreted frames that one deoptimisation builds in the slack below the stack's limit.
constexpr uint32_t kMaxSlotsOfScopes = 4096;

struct Limits {
  size_t hot_bytes;   // Of bytecode, for a hot site.
  size_t code_bytes;  // Of the callee's own compiled code.
  size_t nodes;       // In the graph, for a site that is not in a loop.
};

// The flags are for the full pipeline. The quick one does more if its code is all that a method will get.
Limits limits_of(Pipeline pipeline) {
  size_t divisor = pipeline == Pipeline::kFull ? 1 : flags.TieredStopAtLevel < 4 ? 2 : 4;
  return {static_cast<size_t>(flags.FreqInlineSize) / divisor, flags.InlineSmallCode / divisor,
          static_cast<size_t>(flags.InlineNodeBudget) / divisor};
}

bool is_inlinable(const Method& target, const Method& root) {
  // The graph takes the current thread to be a constant, unless its own method says otherwise.
  return target.kind == MethodKind::kBytecode && !target.dont_inline && !target.is_abstract() &&
         (!target.changes_current_thread || root.changes_current_thread) &&
         can_compile({const_cast<Method&>(target), std::nullopt});
}

}  // namespace

bool Parser::should_inline(Method& target, Arguments arguments) {
  if (!is_inlinable(target, request_.method) || graph_.node_id_limit() > kMaxNodes) return false;
  uint32_t scopes = 0, recursions = 0, slots = target.max_locals + target.max_stack;
  for (MethodScope* scope = scope_; scope; scope = scope->caller) {
    ++scopes;
    recursions += &scope->method == &target;
    slots += static_cast<uint32_t>(scope->slots.size() + sizeof(InterpretedFrame) / sizeof(Slot));
  }
  if (scopes > kMaxScopes || slots > kMaxSlotsOfScopes) return false;

  auto is_worthwhile = [&] {
    size_t size = target.code.size();
    // Many handles share a lambda form, so it can be nested in itself without any recursion.
    if (target.is_lambda_form) return true;
    if (recursions > (target.force_inline ? 3 : 1)) return false;
    if (target.force_inline || size <= kTrivialBytes) return true;
    float frequency = build_.frequency();
    bool has_run = target.quick_code.load_relaxed();
    if (!has_run || frequency < kColdFrequency || scope_->depth >= kMaxInlinedDepth) return false;
    // What a callee does with a new object can be followed, and perhaps the object is then not needed.
    bool takes_new_object =
        std::any_of(arguments.begin(), arguments.end(), [](const Node* value) { return value->is(Opcode::kNew); });
    Limits limits = limits_of(request_.pipeline);
    if (takes_new_object) limits = {limits.hot_bytes * 2, limits.code_bytes * 3, limits.nodes};
    if (graph_.node_id_limit() > (frequency > 1 || takes_new_object ? 2 * limits.nodes : limits.nodes)) return false;
    if (CompiledCode* code = target.compiled.load_acquire(); code && code->blob.size() > limits.code_bytes)
      return false;
    bool is_hot = frequency >= kHotFrequency && target.profile.load_relaxed();
    return size <= std::max(static_cast<size_t>(flags.MaxInlineSize), is_hot ? limits.hot_bytes : 0);
  };
  return is_worthwhile() && flow_of(target).is_complete() && vm_.prepare_to_interpret(target);
}

}  // namespace weft::jit
