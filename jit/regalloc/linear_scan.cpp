// One forward scan over the blocks, in the manner of second-chance binpacking.
//
// A value's lifetime is split wherever its register is needed for something wanted sooner, and it is loaded again at
// its next use. A block starts from the registers of its predecessor. A join or a loop header chooses its own, and the
// jumps to it are mended afterwards.
//
// Invariant: a live value is in at most one register, and its slot holds it unless that register is dirty.
// Stores to a slot are noted where they are needed. If together they run more often than the definition, one store
// there replaces them all, which is what keeps them out of loops.
#include <algorithm>
#include <array>
#include <queue>
#include <utility>

#include "base/check.h"
#include "jit/regalloc/allocation.h"

namespace weft::jit {
namespace {

struct RegisterFile {
  std::array<Node*, kRegisterCount> values;  // Meaningful where `occupied`.
  RegisterSet occupied = 0;
  RegisterSet dirty = 0;
};

class LinearScan {
 public:
  LinearScan(const Graph& graph, const Target& target, Allocation& result)
      : graph_(graph),
        target_(target),
        result_(result),
        liveness_(result.liveness),
        notes_(graph.node_id_limit()),
        hints_(graph.node_id_limit(), kNowhere),
        boundaries_(graph.blocks.size()) {
    result.instructions.resize(liveness_.position_count());
    result.values.resize(graph.node_id_limit());
    result.jump_moves.resize(graph.blocks.size());
    result.locations.resize(liveness_.use_count());
  }

  void run() {
    find_hints();
    for (const Block* block : graph_.blocks) scan_block(*block);
    for (const Block* block : graph_.blocks) {
      if (block->predecessors.size() > 1) mend_jumps_to(*block);
    }
    place_stores();
    assign_slots();
  }

 private:
  struct Notes {
    Location reg = kNowhere;
    uint32_t reference_index = 0;     // In live_references_.
    float store_frequency = 0;        // Of the stores noted so far.
    float frequency_in_register = 0;  // Of the edges into the join at hand on which it is in one.
    bool is_dirty_somewhere = false;  // On one of those edges.
    bool needs_slot = false;
    const Block* live_at = nullptr;  // The last block whose live-in values were marked, if it is one of them.
    const Node* partner = nullptr;   // A later value whose register would save a move.
  };
  struct Boundary {
    RegisterFile start, end;
  };
  struct Candidate {
    Node* value;
    float weight;
  };

  // Hints.

  void find_hints() {
    for (const Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) {
        for (const Node* input : phi->inputs) notes_[input->id].partner = phi;
      }
      uint32_t position = liveness_.start_of(*block);
      for (const Node* node : block->nodes) {
        std::span<const Liveness::Use> uses = liveness_.uses_at(++position);
        if (!block->is_cold) target_.suggest_registers(*node, hints_);
        if (node->effects() & kPinned || uses.empty() || !uses[0].is_last) continue;
        Notes& first = notes_[uses[0].value->id];
        if (!first.partner && uses[0].value->type == node->type) first.partner = node;
      }
    }
  }

  RegisterSet hinted_register(const Node* value, RegisterSet available) const {
    constexpr int kLongestChain = 6;
    for (int step = 0; value && step < kLongestChain; ++step, value = notes_[value->id].partner) {
      if (RegisterSet hinted = register_set(hints_[value->id]) & available) return hinted;
    }
    return 0;
  }

  // The register file.

  RegisterSet usable(Type type) const { return target_.allocatable & registers_for(type); }
  RegisterSet free_registers(Type type) const { return usable(type) & ~file_.occupied & ~blocked_; }
  Location location_of(const Node* value) const {
    if (value->is_floating_constant()) return kAsConstant;
    Location reg = notes_[value->id].reg;
    return is_register(reg) ? reg : kInSlot;
  }

  void occupy(Location reg, Node* value, bool is_dirty) {
    file_.values[reg] = value;
    file_.occupied |= register_set(reg);
    if (is_dirty) file_.dirty |= register_set(reg);
    notes_[value->id].reg = reg;
  }

  void vacate(Location reg) {
    notes_[file_.values[reg]->id].reg = kNowhere;
    file_.occupied &= ~register_set(reg);
    file_.dirty &= ~register_set(reg);
  }

  void switch_to(const RegisterFile& file) {
    for_each_register(file_.occupied, [&](Location reg) { notes_[file_.values[reg]->id].reg = kNowhere; });
    file_ = file;
    for_each_register(file_.occupied, [&](Location reg) { notes_[file_.values[reg]->id].reg = reg; });
  }

  void note_store(Location reg, float frequency) {
    Node* value = file_.values[reg];
    result_.moves.push_back({value, value, reg, kInSlot});
    notes_[value->id].store_frequency += frequency;
    notes_[value->id].needs_slot = true;
  }

  void evict(Location reg) {
    if (file_.dirty & register_set(reg)) note_store(reg, block_->frequency);
    vacate(reg);
  }

  Location choose_victim(Type type) const {
    Location victim = kNowhere;
    uint64_t farthest = 0;
    for_each_register(usable(type) & ~blocked_, [&](Location reg) {
      const Node& value = *file_.values[reg];
      uint64_t distance = uint64_t{1} + liveness_.distance_to_demand(value, *block_, position_);
      // Evicting what is stored already, or can be stored before the loop, costs only the load.
      if (!(file_.dirty & register_set(reg)) || (block_->loop && !block_->loop->contains(value.block))) distance *= 2;
      if (distance > farthest) {
        farthest = distance;
        victim = reg;
      }
    });
    WEFT_CHECK(victim != kNowhere);
    return victim;
  }

  // Takes a register, and blocks it for the rest of the instruction. `value` is null for a temporary.
  Location take_register(Type type, const Node* value, RegisterSet preferred = 0) {
    RegisterSet available = free_registers(type);
    Location reg;
    if (available == 0) {
      reg = choose_victim(type);
      evict(reg);
    } else if (RegisterSet hinted = hinted_register(value, available)) {
      reg = lowest_register(hinted);
    } else if (preferred & available) {
      reg = lowest_register(preferred & available);
    } else {
      // What the loop's header expects in a register will need that one back.
      RegisterSet expected = block_->loop ? boundaries_[block_->loop->header->index].start.occupied : 0;
      reg = lowest_register(available & ~expected ? available & ~expected : available);
    }
    blocked_ |= register_set(reg);
    return reg;
  }

  // Lifetimes.

  void begin_lifetime(Node* value) {
    if (value->type != Type::kRef) return;
    notes_[value->id].reference_index = static_cast<uint32_t>(live_references_.size());
    live_references_.push_back(value);
  }

  void end_lifetime(const Node* value) {
    const Notes& notes = notes_[value->id];
    if (is_register(notes.reg)) vacate(notes.reg);
    if (value->type != Type::kRef) return;
    Node* moved = live_references_[notes.reference_index] = live_references_.back();
    notes_[moved->id].reference_index = notes.reference_index;
    live_references_.pop_back();
  }

  void define(Node* value, Location location) {
    result_.values[value->id].definition = location;
    if (location == kInSlot) {
      notes_[value->id].needs_slot = true;
    } else {
      occupy(location, value, true);
      hints_[value->id] = location;
      const Node* partner = notes_[value->id].partner;
      if (partner && partner->is(Opcode::kPhi) && hints_[partner->id] == kNowhere) hints_[partner->id] = location;
    }
    begin_lifetime(value);
    if (!liveness_.is_used(*value)) end_lifetime(value);
  }

  // Instructions.

  void load_inputs(std::span<const Liveness::Use> inputs, const Constraints& constraints, Location* locations) {
    size_t constrained = std::min(inputs.size(), Constraints::kMaxInputs);
    for (size_t i = 0; i < constrained; ++i) blocked_ |= register_set(location_of(inputs[i].value));
    for (size_t i = 0; i < constrained; ++i) {
      Node* value = inputs[i].value;
      Need need = constraints.inputs[i];
      Location from = locations[i] = location_of(value);
      bool must_load = from == kAsConstant ? need == Need::kRegister : need >= Need::kRegisterOrConstant;
      if (is_register(from) ||
          !(must_load || (need == Need::kFlexible && from == kInSlot && is_worth_loading(inputs[i]))))
        continue;
      Location reg = locations[i] = take_register(value->type, value);
      result_.moves.push_back({value, value, from, reg});
      if (from == kInSlot) occupy(reg, value, false);
    }
  }

  bool is_worth_loading(Liveness::Use use) const {
    constexpr uint32_t kSoon = 24;
    return !use.is_last && std::popcount(free_registers(use.value->type)) > 1 &&
           liveness_.distance_to_demand(*use.value, *block_, position_ + 1) < kSoon;
  }

  void evacuate(RegisterSet clobbers) {
    for_each_register(clobbers & file_.occupied, [&](Location reg) {
      Node* value = file_.values[reg];
      if (free_registers(value->type) == 0) return evict(reg);
      Location refuge = take_register(value->type, nullptr);
      bool is_dirty = file_.dirty & register_set(reg);
      result_.moves.push_back({value, value, reg, refuge});
      vacate(reg);
      occupy(refuge, value, is_dirty);
    });
  }

  Allocation::Span record_references() {
    auto start = static_cast<uint32_t>(result_.references.size());
    for (Node* value : live_references_) {
      Location reg = notes_[value->id].reg;
      result_.references.push_back({value, reg, !(file_.dirty & register_set(reg))});
    }
    return {start, static_cast<uint32_t>(result_.references.size())};
  }

  void scan_instruction(Node* node) {
    Allocation::Instruction& instruction = result_.instructions[position_];
    instruction.moves.start = move_count();
    Constraints constraints = target_.constraints(*node);
    std::span<const Liveness::Use> uses = liveness_.uses_at(position_);
    Location* locations = result_.locations.data() + liveness_.first_use_index(position_);
    size_t input_count = node->inputs.size();

    blocked_ = 0;
    load_inputs(uses.first(input_count), constraints, locations);
    blocked_ |= constraints.clobbers;
    for (int i = 0; i < constraints.temporaries; ++i) instruction.temporaries[i] = take_register(Type::kLong, nullptr);
    Location result = constraints.result_is_early ? take_register(node->type, node) : constraints.fixed_result;
    for (size_t i = 0; i < input_count; ++i) {
      if (i >= Constraints::kMaxInputs) locations[i] = location_of(uses[i].value);
      blocked_ |= register_set(locations[i]);
    }
    for (Liveness::Use use : uses.first(input_count)) {
      if (use.is_last) end_lifetime(use.value);
    }
    evacuate(constraints.clobbers);

    if (effects_of(node->opcode) & kSafepoint) instruction.references = record_references();
    for (size_t i = input_count; i < uses.size(); ++i) locations[i] = location_of(uses[i].value);
    for (Liveness::Use use : uses.subspan(input_count)) {
      if (use.is_last) end_lifetime(use.value);
    }

    if (node->type != Type::kVoid) {
      if (result == kNowhere) {
        blocked_ = 0;
        result = take_register(node->type, node, reusable_input(*node, locations));
      }
      define(node, result);
    }
    instruction.moves.end = move_count();
  }

  // Most instructions overwrite their first operand.
  RegisterSet reusable_input(const Node& node, const Location* locations) const {
    if (node.inputs.empty()) return 0;
    RegisterSet available = free_registers(node.type);
    if (node.is(Opcode::kSelect)) return register_set(locations[2]) | register_set(locations[3]);
    if (node.is(Opcode::kFma)) return register_set(locations[2]);
    if (RegisterSet first = register_set(locations[0]) & available) return first;
    if (effects_of(node.opcode) & kCommutes) return register_set(locations[1]);
    return node.inputs.size() > 1 && (register_set(locations[1]) & available) ? ~register_set(locations[1]) : 0;
  }

  uint32_t move_count() const { return static_cast<uint32_t>(result_.moves.size()); }

  // Blocks.

  void mark_live_in(const Block& block) {
    for (const Node* value : liveness_.live_in(block)) {
      Notes& notes = notes_[value->id];
      notes.live_at = &block;
      notes.frequency_in_register = 0;
      notes.is_dirty_somewhere = false;
    }
  }

  void scan_block(const Block& block) {
    block_ = &block;
    position_ = liveness_.start_of(block);
    mark_live_in(block);
    live_references_.clear();
    for (Node* value : liveness_.live_in(block)) begin_lifetime(value);
    if (block.predecessors.size() == 1) {
      switch_to(boundaries_[block.predecessors[0]->index].end);
      for_each_register(file_.occupied, [&](Location reg) {
        if (notes_[file_.values[reg]->id].live_at != &block) vacate(reg);
      });
    } else if (!block.predecessors.empty()) {
      choose_registers_at_join();
    }
    boundaries_[block.index].start = file_;
    for (Node* node : block.nodes) {
      ++position_;
      scan_instruction(node);
    }
    boundaries_[block.index].end = file_;
  }

  void choose_registers_at_join() {
    const Block* likeliest = nullptr;
    float incoming = 0;
    for (const Block* predecessor : block_->predecessors) {
      if (predecessor->index >= block_->index) continue;
      if (!likeliest || predecessor->frequency > likeliest->frequency) likeliest = predecessor;
      incoming += predecessor->frequency;
      const RegisterFile& end = boundaries_[predecessor->index].end;
      for_each_register(end.occupied, [&](Location reg) {
        Notes& notes = notes_[end.values[reg]->id];
        notes.frequency_in_register += predecessor->frequency;
        notes.is_dirty_somewhere |= (end.dirty & register_set(reg)) != 0;
      });
    }
    switch_to(boundaries_[likeliest->index].end);
    candidates_.clear();
    if (block_->is_loop_header()) {
      for (Type type : {Type::kLong, Type::kDouble}) choose_for_loop(*block_->loop, type);
    } else {
      choose_for_merge(incoming);
    }
    seat_candidates(block_->predecessor_index(likeliest));
  }

  // Keeps what is in a register on most ways in, or is about to be used.
  void choose_for_merge(float incoming) {
    constexpr float kMost = 0.7F;
    for_each_register(file_.occupied, [&](Location reg) {
      Node* value = file_.values[reg];
      const Notes& notes = notes_[value->id];
      if (notes.live_at == block_ && (notes.frequency_in_register >= kMost * incoming || is_wanted_before_call(*value)))
        candidates_.push_back({value, 0});
    });
    for (Node* phi : block_->phis) {
      if (arrives_in_register(*phi) || is_wanted_before_call(*phi)) candidates_.push_back({phi, 0});
    }
  }

  bool arrives_in_register(const Node& phi) const {
    for (size_t i = 0; i < phi.inputs.size(); ++i) {
      const Block* predecessor = block_->predecessors[i];
      if (predecessor->index >= block_->index || phi.input(i)->is_floating_constant()) return true;
      const RegisterFile& end = boundaries_[predecessor->index].end;
      bool found = false;
      for_each_register(end.occupied, [&](Location reg) { found |= end.values[reg] == phi.input(i); });
      if (found) return true;
    }
    return false;
  }

  bool is_wanted_before_call(const Node& value) const {
    size_t distance = liveness_.distance_to_demand(value, *block_, position_);
    if (distance == 0 || distance > block_->nodes.size()) return false;
    return std::none_of(block_->nodes.begin(), block_->nodes.begin() + static_cast<ptrdiff_t>(distance - 1),
                        [](const Node* node) { return is_call(node->opcode); });
  }

  // Loads what the loop uses most, and stores beforehand what it does not use if there is no room for that.
  void choose_for_loop(const Loop& loop, Type kind) {
    constexpr int kKeptForTemporaries = 3;
    const Liveness::LoopSummary& summary = liveness_.summary_of(loop);
    bool always_calls = summary.call_frequency >= 0.9F * block_->frequency;
    auto demand = [&](const Node* value) {
      return liveness_.demand_between(*value, liveness_.start_of(loop), liveness_.end_of(loop));
    };
    size_t first = candidates_.size();
    int pressure = static_cast<int>(summary.pressure[uses_float_register(kind)]);
    for (Node* phi : block_->phis) {
      if (uses_float_register(phi->type) == uses_float_register(kind))
        candidates_.push_back({phi, 2 * demand(phi) + block_->frequency});
    }
    for (Node* value : liveness_.live_in(*block_)) {
      if (uses_float_register(value->type) != uses_float_register(kind)) continue;
      float weight = always_calls ? 0 : demand(value);
      if (weight > summary.call_frequency) {
        candidates_.push_back({value, weight});
        continue;
      }
      --pressure;
      if (summary.call_frequency == 0 && is_register(notes_[value->id].reg)) candidates_.push_back({value, 0});
    }
    auto ours = std::span(candidates_).subspan(first);
    std::sort(ours.begin(), ours.end(), [](Candidate a, Candidate b) {
      return a.weight != b.weight ? a.weight > b.weight : a.value->id < b.value->id;
    });
    auto wanted = static_cast<int>(std::count_if(ours.begin(), ours.end(), [](Candidate c) { return c.weight > 0; }));
    int registers = std::popcount(usable(kind));
    int room = pressure < registers
                   ? wanted + registers - pressure - 1
                   : std::min(wanted, registers - std::min(pressure - wanted + 1, kKeptForTemporaries));
    candidates_.resize(first + std::min(ours.size(), static_cast<size_t>(std::max(room, 0))));
  }

  // Each stays where the likeliest predecessor has it, or for a phi its input, if it can.
  void seat_candidates(size_t edge) {
    RegisterFile seated;
    auto is_own_phi = [&](const Node* value) { return value->block == block_; };
    auto seat = [&](Candidate& candidate, RegisterSet choice) {
      choice &= usable(candidate.value->type) & ~seated.occupied;
      if (choice == 0) return;
      // From the top, away from the registers that instructions and calls insist on.
      auto reg = static_cast<Location>(std::bit_width(choice) - 1);
      seated.values[reg] = std::exchange(candidate.value, nullptr);
      seated.occupied |= register_set(reg);
    };
    for (Candidate& candidate : candidates_) {
      if (!is_own_phi(candidate.value)) seat(candidate, register_set(location_of(candidate.value)));
    }
    for (Candidate& candidate : candidates_) {
      // At a merge, the other predecessors have followed the phi's hint.
      if (candidate.value && is_own_phi(candidate.value) && !block_->is_loop_header())
        seat(candidate, register_set(hints_[candidate.value->id]));
      if (candidate.value && is_own_phi(candidate.value))
        seat(candidate, register_set(location_of(candidate.value->input(edge))));
    }
    for (Candidate& candidate : candidates_) {
      if (candidate.value) seat(candidate, hinted_register(candidate.value, ~seated.occupied));
      if (candidate.value) seat(candidate, kAllRegisters);
    }

    switch_to({});
    for_each_register(seated.occupied, [&](Location reg) {
      Node* value = seated.values[reg];
      hints_[value->id] = reg;
      if (is_own_phi(value))
        define(value, reg);
      else
        occupy(reg, value, notes_[value->id].is_dirty_somewhere);
    });
    for (Node* phi : block_->phis) {
      if (result_.values[phi->id].definition == kNowhere) define(phi, kInSlot);
    }
  }

  // After the scan.

  void mend_jumps_to(const Block& block) {
    const RegisterFile& start = boundaries_[block.index].start;
    mark_live_in(block);
    for (size_t edge = 0; edge < block.predecessors.size(); ++edge) {
      const Block& predecessor = *block.predecessors[edge];
      switch_to(boundaries_[predecessor.index].end);
      uint32_t first = move_count();
      RegisterSet stays_dirty = 0;
      for_each_register(start.occupied, [&](Location reg) {
        Node* value = start.values[reg];
        if (value->block == &block) return;
        Location from = location_of(value);
        if (from != reg) result_.moves.push_back({value, value, from, reg});
        if (start.dirty & register_set(reg)) stays_dirty |= register_set(from);
      });
      for_each_register(file_.dirty & ~stays_dirty, [&](Location reg) {
        if (notes_[file_.values[reg]->id].live_at == &block) note_store(reg, predecessor.frequency);
      });
      for (Node* phi : block.phis) {
        Node* input = phi->input(edge);
        result_.moves.push_back({input, phi, location_of(input), result_.values[phi->id].definition});
      }
      result_.jump_moves[predecessor.index] = {first, move_count()};
    }
  }

  void place_stores() {
    for (const Block* block : graph_.blocks) {
      for (const auto* nodes : {&block->phis, &block->nodes}) {
        for (Node* value : *nodes) {
          if (!notes_[value->id].needs_slot) continue;
          spilled_.push_back(value);
          Allocation::Value& allocated = result_.values[value->id];
          allocated.is_stored_at_definition =
              is_register(allocated.definition) && notes_[value->id].store_frequency >= 0.99F * block->frequency;
        }
      }
    }
    for (Move& move : result_.moves) {
      if (move.to == kInSlot && result_.values[move.target->id].is_stored_at_definition) move.to = kNowhere;
    }
    for (LiveReference& reference : result_.references)
      reference.is_in_slot |= result_.values[reference.value->id].is_stored_at_definition;
  }

  // Values whose ranges do not meet share a slot.
  void assign_slots() {
    std::sort(spilled_.begin(), spilled_.end(), [&](const Node* a, const Node* b) {
      return liveness_.range_of(*a).first < liveness_.range_of(*b).first;
    });
    using Tenancy = std::pair<uint32_t, uint32_t>;  // Its last position, and the slot.
    std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>> tenancies;
    for (const Node* value : spilled_) {
      Liveness::Range range = liveness_.range_of(*value);
      uint32_t& slot = result_.values[value->id].slot;
      if (slots_for(value->type) == 1 && !tenancies.empty() && tenancies.top().first < range.first) {
        slot = tenancies.top().second;
        tenancies.pop();
      } else {
        slot = std::exchange(result_.slot_count, result_.slot_count + slots_for(value->type));
      }
      if (slots_for(value->type) == 1) tenancies.emplace(range.last, slot);
    }
  }

  const Graph& graph_;
  const Target& target_;
  Allocation& result_;
  const Liveness& liveness_;
  std::vector<Notes> notes_;          // By id.
  std::vector<Location> hints_;       // By id.
  std::vector<Boundary> boundaries_;  // By block index.
  std::vector<Node*> live_references_;
  std::vector<Candidate> candidates_;
  std::vector<const Node*> spilled_;

  const Block* block_ = nullptr;
  uint32_t position_ = 0;
  RegisterFile file_;
  RegisterSet blocked_ = 0;  // Spoken for by the instruction at hand.
};

}  // namespace

Allocation allocate_registers(const Graph& graph, const Target& target) {
  Allocation result(graph);
  LinearScan(graph, target, result).run();
  return result;
}

}  // namespace weft::jit
