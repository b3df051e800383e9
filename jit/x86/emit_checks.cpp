// Guards, polls, and the counting by which quick code finds out that it is worth compiling again.
#include <algorithm>

#include "base/flags.h"
#include "jit/x86/emitter.h"

namespace weft::jit {
namespace {

// Whether the first instruction of `node` touches `object` near its start, and has changed nothing if that faults.
bool starts_with_access_to(const Node& node, const Node* object) {
  if (node.inputs.empty() || node.input(0) != object || node.lane != BasicType::kVoid) return false;
  if (node.is(Opcode::kClassOf) || node.is(Opcode::kArrayLength)) return true;
  bool is_simple = node.is(Opcode::kLoad) ? !(node.flags & kMayBeReferent)
                                          : node.is(Opcode::kStore) && node.memory_type != BasicType::kReference;
  return is_simple && node.input(1)->is_constant(0) && node.value >= 0 &&
         node.value + sizeof(Slot) <= CompiledCode::kNullPageBytes;
}

}  // namespace

// The guard's state says where its values are, so nothing may move between it and the access.
bool Emitter::leaves_null_test_to_next_node() const {
  if (!request_.may_fault || node_->condition != Condition::kNotEqual || input(0).type() != Type::kRef ||
      !node_->input(1)->is_constant())
    return false;
  const Node& next = *node_->block->nodes[position_ - allocation_.liveness.start_of(*node_->block)];
  return starts_with_access_to(next, node_->input(0)) &&
         allocation_.moves_in(allocation_.instructions[position_ + 1].moves).empty();
}

void Emitter::emit_guard() {
  if (flags.DeoptimizeAtGuards > 0) fail_guard_now_and_then();
  Label failure = out_of_line([this] { deoptimize_here(); });
  if (leaves_null_test_to_next_node()) return null_checks_.emplace_back(here(), failure), void();
  jump_if(!emit_condition(), failure);
}

void Emitter::fail_guard_now_and_then() {
  // A routine that has not declined has done its work, which the interpreter would do again.
  if (node_->input(0)->is(Opcode::kCallLeaf)) return;
  Label passes_left = data_label(graph_.object_count() + next_guard_++);
  dec(dword[rip]);
  linker_.refer_relative(getSize(), passes_left);
  jump_if(Flag::kSign, out_of_line([=, this] {
            mov(scratch(Type::kInt), immediate(std::min<int64_t>(flags.DeoptimizeAtGuards - 1, INT32_MAX)));
            mov(dword[rip], scratch(Type::kInt));
            linker_.refer_relative(getSize(), passes_left);
            call_stub(stubs_.deoptimize);
            record_site();
          }));
}

void Emitter::spend_budget(int32_t ticks, Label if_spent) {
  sub(dword[Xbyak::RegExp(reinterpret_cast<size_t>(&request_.method->calls_left))], ticks);
  jump_if(Flag::kSign, if_spent);
}

void Emitter::emit_poll() {
  Label resume = new_label();
  auto slow_path = [=, this](const void* stub) {
    return out_of_line([=, this] {
      call_stub(stub);
      record_site();
      jump(resume);
    });
  };
  cmp(dword[in_thread(offsetof(Thread, poll_word))], 0);
  jump_if(Flag::kNotEqual, slow_path(stubs_.poll));
  if (const Block& block = *node_->block; request_.counts_runs && block.is_loop_header() && node_ == block.nodes[0]) {
    // An iteration counts for the loop's share of the code, which is what compiling again has to go through.
    const Liveness& liveness = allocation_.liveness;
    uint32_t length = liveness.end_of(*block.loop) - liveness.start_of(*block.loop);
    spend_budget(static_cast<int32_t>(1 + (kTicksOfACall - 1) * length / liveness.position_count()),
                 slow_path(stubs_.budget_spent));
  }
  bind(resume);
}

}  // namespace weft::jit
