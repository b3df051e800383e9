// Turns each node into instructions, given where its operands are. constraints.cpp says what each may assume.
//
// An int in a register is always zero-extended, so it can index memory as it is. In a slot its high half is
// unspecified.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "jit/backend.h"
#include "jit/x86/assembler.h"
#include "jit/x86/block_layout.h"
#include "jit/x86/cpu_features.h"
#include "jit/x86/site_table.h"
#include "jit/x86/stubs.h"

namespace weft::jit {

class Emitter : Assembler {
 public:
  Emitter(const Graph& graph, const Allocation& allocation, const CodeRequest& request, const Stubs& stubs);
  CompiledCode* emit();

 private:
  // Within a std::span, in every standard library for this platform.
  static constexpr size_t kSpanDataOffset = 0, kSpanSizeOffset = sizeof(void*);

  // A value, and where it is.
  struct Value {
    const Node* node;
    Location location;

    Type type() const { return node->type; }
    bool is_immediate() const { return location == kAsConstant && node->is_constant() && fits_immediate(node->value); }
  };
  struct Transfer {
    Value from, to;
  };
  struct SlowPath {
    Label entry;
    const Node* node;
    uint32_t position;
    FunctionRef<void()> emit;
  };
  struct PendingSite {
    CallSite site;
    Label return_label;
    const Block* handler;
  };

  // The node at hand.
  Value input(size_t index) const { return {node_->input(index), allocation_.locations_at(position_)[index]}; }
  Gpr input_gpr(size_t index) const { return gpr(input(index).location, input(index).type()); }
  Xmm input_xmm(size_t index) const { return xmm(input(index).location); }
  Location result() const { return allocation_.values[node_->id].definition; }
  Gpr result_gpr() const { return gpr(result(), node_->type); }
  Location temporary(size_t index) const { return allocation_.instructions[position_].temporaries[index]; }

  // emitter.cpp: blocks, frames and control.
  void survey();
  void emit_prologue();
  void emit_block(const Block& block);
  void emit_node();
  void emit_parameter();
  void emit_jump();
  void emit_branch();
  void emit_switch(std::span<const SwitchCase> cases);
  void emit_return();
  void emit_call();
  void emit_tail();
  CompiledCode* install();
  void pop_frame();
  void deoptimize_here();
  void record_site(uint16_t reason = kNoReason);
  Label label_of(const Block& block) const { return block_labels_[layout_.destinations[block.index]->index]; }
  bool falls_into(const Block& block) const { return layout_.destinations[block.index] == next_block_; }
  // Code that comes after all blocks, and sees the node at hand. It ends by jumping somewhere.
  template <typename Emit>
  Label out_of_line(Emit emit) {
    Label entry = new_label();
    slow_paths_.push_back({entry, node_, position_, *graph_.arena().make<Emit>(emit)});
    return entry;
  }

  // emit_moves.cpp. No move changes the flags unless it says so.
  Memory slot_of(const Node& value) const;
  Label literal(int64_t bits);
  Label data_label(size_t index) { return linker_.label_at(static_cast<int32_t>(index * sizeof(Slot) - data_bytes_)); }
  void load(Location target, Value value);
  void load_constant(Location target, const Node& constant);
  void store(const Memory& target, Value value);
  void transfer(Value from, Value to);
  void emit_transfers();
  void store_if_spilled(const Node& value);
  // Passes `value` to `emit` as a register or memory operand, which must end the instruction. An integer constant
  // takes the scratch register.
  void with_operand(Value value, FunctionRef<void(const Operand&)> emit);

  // emit_checks.cpp.
  void emit_guard();
  bool leaves_null_test_to_next_node() const;
  void fail_guard_now_and_then();
  void emit_poll();
  void spend_budget(int32_t ticks, Label if_spent);

  // emit_types.cpp.
  void emit_class_of();
  void emit_subtype_test();
  void emit_select_interface();

  // emit_conditions.cpp.
  Flag emit_condition();
  Flag emit_floating_condition();
  void emit_test();
  void emit_select();
  void emit_compare();

  // emit_integers.cpp.
  void emit_integer_operation();
  void emit_two_address();
  void emit_add();
  void emit_multiply();
  void emit_division();
  void emit_multiply_high();
  void emit_shift();
  void emit_integer_min_max();
  void extend(Location target, const Operand& source, BasicType type);

  // emit_floats.cpp.
  void emit_floating_operation();
  void emit_floating_arithmetic();
  void emit_sign_operation();
  void emit_floating_min_max();
  void emit_fma();
  void emit_conversion();
  void emit_truncation();
  void compare_floats(Location left, Location right, Type type);

  // emit_vectors.cpp.
  void emit_vector_node();
  void emit_vector_load();
  void emit_broadcast();
  void emit_reduction();
  void emit_vector_shift();
  void emit_vector_byte_reversal();
  void multiply_long_lanes(const Xmm& target, const Xmm& left, const Xmm& right);
  void emit_vector_select();
  void emit_vector_conversion();
  void combine_lanes(Opcode opcode, const Xmm& target, const Xmm& left, const Operand& right);

  // emit_memory.cpp.
  Xbyak::RegExp address() const;
  bool is_encoded() const { return node_->memory_type == BasicType::kReference && !(node_->flags & kRawReference); }
  uint32_t access_bits() const;
  void emit_load();
  void emit_store();
  void emit_compare_and_swap();
  void emit_exchange();
  void emit_fence();
  void encode(Location target, Value reference);
  void widen_found_value();
  void dirty_card_of_scratch();
  void jump_if_snapshot_barrier_is_on(Label label);
  void report_store_of(size_t value_index);
  void emit_referent_load();
  void emit_encoded_load();

  // emit_colored.cpp.
  void emit_colored_load();
  void emit_colored_store();
  void emit_shared_root_load();
  void heal_slot();
  void color_into(Location target, Value reference);
  void load_good_color_of(const Gpr& object);
  void jump_if_bad(const Gpr& reference, Label label);
  void jump_if_slot_is_watched(Label label);

  // emit_objects.cpp.
  void emit_new();
  void emit_new_array();
  void allocate_up_to_scratch(Label slow);

  // emit_observed.cpp.
  void emit_observe();
  void emit_shadowed_array_end(Label slow);

  // emit_locks.cpp.
  void emit_monitor_enter();
  void emit_monitor_exit();

  const Graph& graph_;
  const Allocation& allocation_;
  const CodeRequest& request_;
  const Stubs& stubs_;
  const CpuFeatures& cpu_ = cpu_features();
  BlockLayout layout_;
  SiteEncoder site_encoder_;

  uint32_t frame_bytes_ = 0;
  bool checks_stack_ = false;
  size_t next_guard_ = 0;
  size_t data_bytes_ = 0;  // Before the entry: the object constants, then the counters of -XX:DeoptimizeAtGuards.
  std::vector<Label> block_labels_;
  std::vector<SlowPath> slow_paths_;
  std::vector<PendingSite> sites_;
  std::vector<std::pair<Label, Label>> null_checks_;  // As NullCheck.
  std::vector<std::pair<Label, std::vector<Label>>> jump_tables_;
  Label end_of_instructions_{};
  std::pmr::unordered_map<int64_t, Label> literals_;
  std::vector<Transfer> transfers_;
  std::vector<uint32_t> readers_;  // For each register and slot, the pending transfers from it.

  const Node* node_ = nullptr;
  uint32_t position_ = 0;
  const Block* next_block_ = nullptr;
};

}  // namespace weft::jit
