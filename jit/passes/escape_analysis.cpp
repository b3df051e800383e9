#include "jit/passes/escape_analysis.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "jit/passes/materialization.h"
#include "objects/class.h"

namespace weft::jit {
namespace {

constexpr int64_t kMaxReplacedArrayLength = 16;
// In one round, which keeps a value for each of them at the end of each block.
constexpr size_t kMaxReplacedFields = 160;
constexpr size_t kMaxCandidates = 400;
// Being made must be rarer than being allocated by this much, to pay for the registers and the longer code.
constexpr float kWorthwhileShare = 0.75F;

const Class& class_made_by(const Node& allocation) {
  return *reinterpret_cast<const Class*>(allocation.input(0)->value);
}

bool is_replaceable_allocation(const Node& node) {
  if ((!node.is(Opcode::kNew) && !node.is(Opcode::kNewArray)) || !node.input(0)->is_constant()) return false;
  if (node.is(Opcode::kNew)) return class_made_by(node).shape == Shape::kPlain;
  const Node* length = node.input(1);
  return length->is_constant() && length->value >= 0 && length->value <= kMaxReplacedArrayLength;
}

// Whether `access` loads or stores at a fixed place in the body of what `allocation` makes.
bool is_within_body(const Node& access, const Node& allocation) {
  if ((!access.is(Opcode::kLoad) && !access.is(Opcode::kStore)) || !access.input(1)->is_constant(0) ||
      access.location == kAnyLocation)
    return false;
  const Class& klass = class_made_by(allocation);
  bool is_array = allocation.is(Opcode::kNewArray);
  int64_t start = is_array ? klass.instance_size : sizeof(Object);
  int64_t end = klass.instance_size + (is_array ? allocation.input(1)->value << klass.element_shift : 0);
  return access.value >= start && access.value + size_of(access.memory_type) <= end;
}

// Hopes that all is virtual, and takes back what cannot be until the rest agrees.
class EscapeAnalysis {
 public:
  explicit EscapeAnalysis(Graph& graph) : graph_(graph), is_partial_(graph.stand_in != nullptr) {}

  std::vector<VirtualFamily> run() {
    find_allocations();
    if (candidates_.empty()) return {};
    if (is_partial_) find_phis();
    find_uses();
    std::vector<VirtualFamily> families;
    do {
      settle_candidates();
    } while (!form_families(families));
    for (Candidate& candidate : candidates_) {
      if (candidate.is_virtual && candidate.escapes) candidate.plan->apply();
    }
    return families;
  }

 private:
  struct Use {
    Node* user;
    uint32_t input;
    UsePlace place;
  };
  struct Candidate {
    Node* object;
    Node* allocation;  // Of its class.
    std::vector<Use> uses = {};
    std::vector<Block*> users = {};
    std::optional<Materialization> plan = {};
    bool is_virtual = true, escapes = false, is_in_family = false;
    bool gains_by_waiting = false;
  };

  Candidate* virtual_for(const Node* value) {
    uint32_t number = value->id < numbers_.size() ? numbers_[value->id] : 0;
    return number != 0 && candidates_[number - 1].is_virtual ? &candidates_[number - 1] : nullptr;
  }

  void add_candidate(Node* object, Node* allocation) {
    if (candidates_.size() == kMaxCandidates) return;
    numbers_.resize(graph_.node_id_limit());
    candidates_.push_back({object, allocation});
    numbers_[object->id] = static_cast<uint32_t>(candidates_.size());
  }

  void find_allocations() {
    for (const Block* block : graph_.blocks) {
      for (Node* node : block->nodes) {
        if (is_replaceable_allocation(*node)) add_candidate(node, node);
        if (!node->is(Opcode::kCheckpoint) || node->value == 0) continue;
        auto id = static_cast<size_t>(node->value - 1);
        if (id < numbers_.size() && numbers_[id] != 0) candidates_[numbers_[id] - 1].gains_by_waiting = true;
      }
    }
  }

  void find_phis() {
    for (size_t before = 0; std::exchange(before, candidates_.size()) != candidates_.size();) {
      for (const Block* block : graph_.blocks) {
        for (Node* phi : block->phis) {
          if (phi->type != Type::kRef || virtual_for(phi)) continue;
          auto input = std::ranges::find_if(phi->inputs, [&](const Node* value) { return virtual_for(value); });
          if (input == phi->inputs.end()) continue;
          if (Node* allocation = virtual_for(*input)->allocation; allocation->is(Opcode::kNew))
            add_candidate(phi, allocation);
        }
      }
    }
  }

  void find_uses() {
    auto note_inputs = [&](Node* user, auto place_of) {
      for (uint32_t i = 0; i < user->inputs.size(); ++i) {
        if (Candidate* candidate = virtual_for(user->input(i))) candidate->uses.push_back({user, i, place_of(i)});
      }
    };
    for (Block* block : graph_.blocks) {
      for (Node* phi : block->phis)
        note_inputs(phi, [&](uint32_t edge) { return UsePlace{block->predecessors[edge], UsePlace::kEnd}; });
      for (uint32_t position = 0; position < block->nodes.size(); ++position)
        note_inputs(block->nodes[position], [&](uint32_t) { return UsePlace{block, position}; });
    }
  }

  // Only once somebody asks, as this walks all states.
  void find_users() {
    if (std::exchange(has_users_, true)) return;
    for (Block* block : graph_.blocks) {
      uint32_t mark = graph_.new_visit_mark();
      for (const Node* node : block->nodes) {
        for_each_unvisited_state_value(node->state, mark, [&](const Node* value) {
          if (Candidate* candidate = virtual_for(value)) candidate->users.push_back(block);
        });
      }
    }
    for (Candidate& candidate : candidates_) {
      for (const Use& use : candidate.uses) candidate.users.push_back(use.place.block);
    }
  }

  Materialization& plan_of(Candidate& candidate) {
    find_users();
    return candidate.plan ? *candidate.plan : candidate.plan.emplace(graph_, candidate.object, candidate.users);
  }

  bool is_escape(const Candidate& candidate, const Use& use) {
    const Node& user = *use.user;
    if (user.is(Opcode::kPhi)) return !virtual_for(&user);
    if (has_condition(user.opcode) && use.input < 2) {
      // Two that are mixed could not be told apart.
      const Node* other = user.input(1 - use.input);
      bool other_may_be_mixed =
          other == graph_.stand_in ||
          (other->is(Opcode::kPhi) && (virtual_for(other) || other->location == kIdentityLocation));
      return other == candidate.object || (other_may_be_mixed && candidate.object->is(Opcode::kPhi));
    }
    if (use.input != 0) return true;
    return !user.is(Opcode::kClassOf) && !user.is(Opcode::kObserve) && !is_locking(user) &&
           !is_within_body(user, *candidate.allocation);
  }

  bool is_real_instance(const Node* phi, size_t edge, const Node& allocation) {
    const Node* input = phi->input(edge);
    const Block* from = phi->block->predecessors[edge];
    auto klass = static_cast<uint32_t>(allocation.input(0)->value);
    bool is_known = (input->is(Opcode::kObject) && input->location == klass) ||
                    (phi->location == klass && from->index < phi->block->index);
    return is_known && from->terminator()->is(Opcode::kJump);
  }

  bool can_join(const Candidate& candidate) {
    const Node* phi = candidate.object;
    for (size_t edge = 0; edge < phi->inputs.size(); ++edge) {
      Candidate* input = virtual_for(phi->input(edge));
      if (!input) {
        if (!phi->input(edge)->is_constant() && !is_real_instance(phi, edge, *candidate.allocation)) return false;
        continue;
      }
      auto has_it_too = [&](const Node* other) { return other != phi && other->input(edge) == input->object; };
      if (input->allocation->input(0) != candidate.allocation->input(0) ||
          std::ranges::any_of(phi->block->phis, has_it_too) || plan_of(*input).is_live_on_entry(phi->block) ||
          plan_of(*input).is_real_at({phi->block->predecessors[edge], UsePlace::kEnd}))
        return false;
    }
    return true;
  }

  // Escapes only ever get more, so the plan is added to.
  bool can_be_virtual(Candidate& candidate) {
    bool is_phi = candidate.object->is(Opcode::kPhi);
    for (const Use& use : candidate.uses) {
      if (!is_escape(candidate, use)) continue;
      if (!is_partial_ || (use.place.block == candidate.object->block && !candidate.gains_by_waiting)) return false;
      candidate.escapes = true;
    }
    for (const Use& use : candidate.uses) {
      // A lock could be held where the object is made, or be that of a real one.
      bool needs_lock = is_locking(*use.user) && (is_phi || candidate.escapes || joins_others(candidate));
      if (!needs_lock && !is_escape(candidate, use)) continue;
      has_changed_ |= !plan_of(candidate).is_real_at(use.place);
      if (!plan_of(candidate).make_real_at(use.place)) return false;
      candidate.escapes = true;
    }
    return !is_phi || can_join(candidate);
  }

  bool joins_others(const Candidate& candidate) {
    return std::ranges::any_of(candidate.uses, [](const Use& use) { return use.user->is(Opcode::kPhi); });
  }

  void settle_candidates() {
    for (has_changed_ = true; std::exchange(has_changed_, false);) {
      for (Candidate& candidate : candidates_) {
        if (!candidate.is_virtual) continue;
        candidate.is_virtual = can_be_virtual(candidate);
        has_changed_ |= !candidate.is_virtual;
      }
    }
  }

  // False unless `access` uses one whole member.
  static bool add_member(VirtualFamily& family, const Node& access) {
    VirtualMember used = {access.value, access.memory_type, access.location};
    if (is_locking(access)) used = {kLockCountOffset, BasicType::kInt, kAnyLocation};
    auto member = std::ranges::find_if(family.members, [&](const VirtualMember& other) {
      return other.offset < used.offset + size_of(used.type) && used.offset < other.offset + size_of(other.type);
    });
    if (member == family.members.end()) member = family.members.insert(member, used);
    member->is_read_through_phi |= access.input(0)->is(Opcode::kPhi);
    return member->offset == used.offset && member->type == used.type;
  }

  // Follows phis both ways. Returns whether the family can be replaced, and is worth it.
  bool gather(Candidate& first, VirtualFamily& family) {
    auto reach = [&](const Node* value) {
      Candidate* candidate = virtual_for(value);
      if (candidate && !std::exchange(candidate->is_in_family, true)) family.objects.push_back(candidate->object);
    };
    reach(first.object);
    float allocated = 0, made = 0;
    bool members_fit = true, has_real_inputs = false, phis_may_change = false;
    for (size_t next = 0; next < family.objects.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
      Candidate& candidate = *virtual_for(family.objects[next]);
      bool is_phi = candidate.object->is(Opcode::kPhi);
      for (const Node* input : candidate.object->inputs.first(is_phi ? candidate.object->inputs.size() : 0)) {
        reach(input);
        family.is_mixed |= !virtual_for(input);
        has_real_inputs |= !virtual_for(input) && !input->is_constant();
      }
      allocated += is_phi ? 0 : candidate.object->block->frequency;
      made += candidate.escapes ? candidate.plan->frequency() : 0;
      for (const Use& use : candidate.uses) {
        const Node& user = *use.user;
        if (candidate.escapes && candidate.plan->is_real_at(use.place)) continue;
        if (user.is(Opcode::kPhi)) reach(&user);
        if (!has_address(user.opcode) && !is_locking(user)) continue;
        members_fit &= add_member(family, user);
        phis_may_change |= is_phi && !(user.flags & kImmutable && user.is(Opcode::kLoad));
      }
    }
    bool only_waits =
        family.objects.size() == 1 && first.gains_by_waiting && first.escapes && first.plan->place_count() == 1;
    bool is_worthwhile = made <= (only_waits ? 1.01F : kWorthwhileShare) * allocated;
    return members_fit && is_worthwhile && !(has_real_inputs && phis_may_change);
  }

  // False if it has given up a candidate that others may depend on.
  bool form_families(std::vector<VirtualFamily>& families) {
    families.clear();
    for (Candidate& candidate : candidates_) candidate.is_in_family = false;
    size_t fields = 0;
    bool is_settled = true;
    for (Candidate& candidate : candidates_) {
      if (!candidate.is_virtual || candidate.is_in_family) continue;
      VirtualFamily family = {candidate.allocation};
      bool is_possible = gather(candidate, family);
      size_t needed = family.objects.size() * (family.members.size() + family.is_mixed);
      if (is_possible && fields + needed <= kMaxReplacedFields) {
        fields += needed;
        families.push_back(std::move(family));
        continue;
      }
      // The allocations get another chance without their phis.
      for (const Node* object : family.objects) {
        if (family.objects.size() == 1 || object->is(Opcode::kPhi)) virtual_for(object)->is_virtual = false;
      }
      is_settled &= family.objects.size() == 1;
    }
    return is_settled;
  }

  Graph& graph_;
  bool is_partial_, has_users_ = false, has_changed_ = false;
  std::vector<Candidate> candidates_;
  std::vector<uint32_t> numbers_;  // By id: the place in candidates_ plus one.
};

}  // namespace

std::vector<VirtualFamily> analyze_escapes(Graph& graph) { return EscapeAnalysis(graph).run(); }

}  // namespace weft::jit
