// Runs the allocated program symbolically. Each register and slot holds one value or nothing known; at a join it keeps
// a value only if all predecessors agree. Every use must find its value where the allocation says it is. A safepoint
// spoils each reference that its map omits, and its map may name nothing but references.
#include <fmt/core.h>

#include <algorithm>

#include "jit/ir/text.h"
#include "jit/regalloc/allocation.h"

namespace weft::jit {
namespace {

class AllocationChecker {
 public:
  AllocationChecker(const Graph& graph, const Target& target, const Allocation& allocation)
      : graph_(graph), target_(target), allocation_(allocation), entries_(graph.blocks.size()) {}

  std::string run() {
    entries_[0].resize(kRegisterCount + allocation_.slot_count + 1);
    std::vector<bool> is_stale(graph_.blocks.size(), true);
    while (fault_.empty() && std::find(is_stale.begin(), is_stale.end(), true) != is_stale.end()) {
      uint32_t position = 0;
      for (const Block* block : graph_.blocks) {
        if (is_stale[block->index]) {
          is_stale[block->index] = false;
          run_block(*block, position);
          for (const Block* next : block->successors) {
            if (flow_into(*next)) is_stale[next->index] = true;
          }
        }
        position += 1 + static_cast<uint32_t>(block->nodes.size());
      }
    }
    return fault_;
  }

 private:
  using Contents = std::vector<const Node*>;

  void require(bool holds, std::string_view what, const Node* value) {
    if (!holds && fault_.empty())
      fault_ = fmt::format("b{}: {}: v{} {}", node_->block->id, to_text(*node_), value->id, what);
  }

  bool flow_into(const Block& block) {
    Contents& entry = entries_[block.index];
    if (entry.empty()) {
      entry = contents_;
      return true;
    }
    bool changed = false;
    for (size_t i = 0; i < entry.size(); ++i) {
      if (!entry[i] || entry[i] == contents_[i]) continue;
      entry[i] = nullptr;
      changed = true;
    }
    return changed;
  }

  // The last cell takes whatever is reported as misplaced.
  size_t cell_of(const Node* value, Location location) {
    if (is_register(location)) {
      require(register_set(location) & target_.allocatable & registers_for(value->type), "has a wrong register", value);
      return location;
    }
    uint32_t slot = allocation_.values[value->id].slot;
    bool has_slot = location == kInSlot && slot < allocation_.slot_count;
    require(has_slot, "has no place", value);
    return has_slot ? kRegisterCount + slot : contents_.size() - 1;
  }

  void read(const Node* value, Location location) {
    if (location == kAsConstant)
      require(value->is_floating_constant(), "is not a constant", value);
    else
      require(contents_[cell_of(value, location)] == value, "is not where it is read", value);
  }

  void write(const Node* value, Location location) { contents_[cell_of(value, location)] = value; }

  void store_if_asked(const Node* value) {
    const Allocation::Value& allocated = allocation_.values[value->id];
    if (!allocated.is_stored_at_definition) return;
    read(value, allocated.definition);
    write(value, kInSlot);
  }

  void run_block(const Block& block, uint32_t position) {
    contents_ = entries_[block.index];
    for (const Node* phi : block.phis) store_if_asked(node_ = phi);
    for (const Node* node : block.nodes) {
      node_ = node;
      // What runs between a call and its Catch is skipped when the call throws.
      const Allocation::Instruction& instruction = allocation_.instructions[++position];
      require(!node->is(Opcode::kCatch) || allocation_.moves_in(instruction.moves).empty(), "has moves", node);
      run_instruction(*node, instruction, position);
    }
    if (block.terminator()->is(Opcode::kJump)) run_jump(block);
  }

  void run_instruction(const Node& node, const Allocation::Instruction& instruction, uint32_t position) {
    for (const Move& move : allocation_.moves_in(instruction.moves)) {
      if (move.to == kNowhere) continue;
      read(move.source, move.from);
      write(move.source, move.to);
    }
    Constraints constraints = target_.constraints(node);
    Location result = allocation_.values[node.id].definition;
    RegisterSet early = constraints.result_is_early ? register_set(result) : 0;
    for (Location temporary : std::span(instruction.temporaries, constraints.temporaries)) {
      require(register_set(temporary) & target_.allocatable & kGeneralRegisters & ~early & ~constraints.clobbers,
              "has a wrong temporary", &node);
      early |= register_set(temporary);
    }
    auto spoil = [&](Location reg) { contents_[reg] = nullptr; };
    for_each_register(early, spoil);

    const Location* location = allocation_.locations_at(position);
    for (size_t i = 0; i < node.inputs.size(); ++i, ++location) {
      Need need = i < Constraints::kMaxInputs ? constraints.inputs[i] : Need::kAnywhere;
      require(is_register(*location) || need < (*location == kInSlot ? Need::kRegisterOrConstant : Need::kRegister),
              "needs a register", node.input(i));
      read(node.input(i), *location);
    }
    for_each_register(constraints.clobbers, spoil);
    if (node.effects() & kSafepoint) run_safepoint(position);
    for_each_state_value(node.state, [&](const Node* value) {
      if (!value->is_floating_constant()) read(value, *location++);
    });

    if (node.type == Type::kVoid) return;
    require(is_register(result) && (constraints.fixed_result == kNowhere || result == constraints.fixed_result),
            "is defined in the wrong place", &node);
    write(&node, result);
    store_if_asked(&node);
  }

  void run_safepoint(uint32_t position) {
    std::vector<bool> is_updated(contents_.size());
    for (const LiveReference& reference : allocation_.references_at(position)) {
      require(reference.value->type == Type::kRef, "is not a reference", reference.value);
      for (Location location : {reference.reg, reference.is_in_slot ? kInSlot : kNowhere}) {
        if (location == kNowhere) continue;
        read(reference.value, location);
        size_t cell = cell_of(reference.value, location);
        require(!is_updated[cell], "is in the map twice", reference.value);
        is_updated[cell] = true;
      }
    }
    for (size_t i = 0; i < contents_.size(); ++i) {
      if (contents_[i] && contents_[i]->type == Type::kRef && !is_updated[i]) contents_[i] = nullptr;
    }
  }

  void run_jump(const Block& block) {
    const Block& next = *block.successors[0];
    std::vector<Move> moves;
    for (const Move& move : allocation_.moves_in(allocation_.jump_moves[block.index])) {
      if (move.to == kNowhere) continue;
      read(move.source, move.from);
      bool takes_input = move.target->is(Opcode::kPhi) && move.target->block == &next;
      require(move.source == (takes_input ? move.target->input(next.predecessor_index(&block)) : move.target),
              "is given another value", move.target);
      moves.push_back(move);
    }
    for (const Node* phi : next.phis)
      std::replace(contents_.begin(), contents_.end(), phi, static_cast<const Node*>(nullptr));
    std::vector<bool> is_written(contents_.size());
    for (const Move& move : moves) {
      size_t cell = cell_of(move.target, move.to);
      require(!is_written[cell], "shares its destination", move.target);
      is_written[cell] = true;
      contents_[cell] = move.target;
    }
  }

  const Graph& graph_;
  const Target& target_;
  const Allocation& allocation_;
  std::vector<Contents> entries_;  // By block index; empty until reached.
  Contents contents_;
  const Node* node_ = nullptr;
  std::string fault_;
};

}  // namespace

std::string check_allocation(const Graph& graph, const Target& target, const Allocation& allocation) {
  return AllocationChecker(graph, target, allocation).run();
}

}  // namespace weft::jit
