// Register allocation: where every value is at every instruction.
#pragma once

#include <string>

#include "jit/regalloc/liveness.h"
#include "jit/regalloc/target.h"

namespace weft::jit {

// `target` is `source` again, or the phi that takes it.
struct Move {
  Node* source;
  Node* target;
  Location from, to;  // A move to kNowhere has been found unnecessary.
};

// A reference that is live across a safepoint.
struct LiveReference {
  Node* value;
  Location reg;  // Or kNowhere.
  bool is_in_slot;
};

struct Allocation {
  struct Span {
    uint32_t start = 0, end = 0;
  };
  struct Instruction {
    Span moves;  // One after the other, before the instruction.
    Span references;
    Location temporaries[Constraints::kMaxTemporaries] = {};
  };
  struct Value {
    static constexpr uint32_t kNoSlot = UINT32_MAX;

    uint32_t slot = kNoSlot;
    Location definition = kNowhere;  // A phi can be defined in its slot.
    bool is_stored_at_definition = false;
  };

  explicit Allocation(const Graph& graph) : liveness(graph) {}

  std::span<const Move> moves_in(Span span) const { return {moves.data() + span.start, span.end - span.start}; }
  std::span<const LiveReference> references_at(uint32_t position) const {
    Span span = instructions[position].references;
    return {references.data() + span.start, span.end - span.start};
  }
  // One for each of Liveness::uses_at().
  const Location* locations_at(uint32_t position) const {
    return locations.data() + liveness.first_use_index(position);
  }

  Liveness liveness;
  std::vector<Instruction> instructions;  // By position.
  std::vector<Value> values;              // By id.
  std::vector<Span> jump_moves;           // By block index: all at once, before the block's Jump.
  std::vector<Move> moves;
  std::vector<Location> locations;
  std::vector<LiveReference> references;
  uint32_t slot_count = 0;
};

// The control flow of `graph` has been analysed. Only Jumps lead to blocks with several predecessors, and only those
// blocks have phis.
Allocation allocate_registers(const Graph& graph, const Target& target);

// The first fault in `allocation`, or an empty string. It trusts nothing that the allocator has computed.
std::string check_allocation(const Graph& graph, const Target& target, const Allocation& allocation);

}  // namespace weft::jit
