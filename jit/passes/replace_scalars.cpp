// The fields of each virtual object become values, and each state that mentions it says how deoptimisation would make
// it. See escape_analysis.h for which objects those are.
#include <algorithm>
#include <utility>

#include "jit/ir/builder.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/editing.h"
#include "jit/passes/escape_analysis.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

class ScalarReplacer {
 public:
  ScalarReplacer(Graph& graph, std::span<const VirtualFamily> families)
      : graph_(graph), object_by_id_(graph.node_id_limit()), values_at_end_(graph.blocks.size()) {
    for (const VirtualFamily& family : families) {
      for (Node* node : family.objects) {
        objects_.push_back({node, &family, field_types_.size()});
        object_by_id_[node->id] = static_cast<uint32_t>(objects_.size());
        for (const VirtualMember& member : family.members) field_types_.push_back(type_of(member.type));
        if (family.is_mixed) field_types_.push_back(Type::kRef);
      }
    }
    changes_later_.resize(field_types_.size());
  }

  void run() {
    find_later_changes();
    for (Block* block : graph_.blocks) rewrite(block);
    for (auto [phi, field] : merged_fields_) {
      for (const Block* predecessor : phi->block->predecessors)
        graph_.append_input(phi, values_at_end_[predecessor->index][field]);
    }
    for (auto [object, phis] : joined_objects_) join_inputs(*object, phis);
    for (const Unsure& unsure : unsure_objects_) make_only_if_virtual(unsure);
    if (!unsure_objects_.empty()) analyze_control_flow(graph_);
    for (const VirtualObject& object : objects_) {
      object.node->replacement = graph_.new_node(Opcode::kEliminated, Type::kRef);
      object.node->replacement->value = object.node->id;
    }
    graph_.apply_replacements();
  }

 private:
  // Its fields are the family's members, and then the identity if that is mixed.
  struct VirtualObject {
    Node* node;
    const VirtualFamily* family;
    size_t first_field;

    size_t field_count() const { return family->members.size() + family->is_mixed; }
    size_t identity_field() const { return first_field + family->members.size(); }
  };
  // A mixed object has been made by the nodes from `allocation` to `last`, whether it was virtual or not.
  struct Unsure {
    Node *materialize, *identity, *allocation, *last;
  };

  const VirtualObject* object_for(const Node* value) const {
    uint32_t number = value->id < object_by_id_.size() ? object_by_id_[value->id] : 0;
    return number == 0 ? nullptr : &objects_[number - 1];
  }

  static size_t member_used_by(const Node& access, const VirtualFamily& family) {
    int64_t offset = is_locking(access) ? kLockCountOffset : access.value;
    return static_cast<size_t>(std::ranges::find(family.members, offset, &VirtualMember::offset) -
                               family.members.begin());
  }

  void find_later_changes() {
    for (const Block* block : graph_.blocks) {
      for (const Node* node : block->nodes) {
        const VirtualObject* object =
            node->is(Opcode::kStore) || is_locking(*node) ? object_for(node->input(0)) : nullptr;
        if (object && object->node->block != block)
          changes_later_[object->first_field + member_used_by(*node, *object->family)] = true;
      }
    }
  }

  // A field is null wherever its object is not available.
  std::span<Node*> values_on_entry(Block* block) {
    std::span<Node*> values = graph_.arena().array<Node*>(field_types_.size());
    for (const VirtualObject& object : objects_) {
      const Block* home = object.node->block;
      bool is_joined_here = home == block && object.node->is(Opcode::kPhi);
      if (!is_joined_here && (home == block || !home->dominates(block))) continue;
      for (size_t field = object.first_field; field < object.first_field + object.field_count(); ++field) {
        values[field] = is_joined_here          ? graph_.new_phi(block, field_types_[field])
                        : changes_later_[field] ? merge(block, field)
                                                : values_at_end_[home->index][field];
      }
      if (is_joined_here && object.family->is_mixed) values[object.identity_field()]->location = kIdentityLocation;
      if (is_joined_here)
        joined_objects_.emplace_back(
            &object, graph_.arena().copy<Node*>(values.subspan(object.first_field, object.field_count())));
    }
    return values;
  }

  Node* merge(Block* block, size_t field) {
    Node* common = nullptr;
    for (const Block* predecessor : block->predecessors) {
      Node* value = predecessor->index < block->index ? values_at_end_[predecessor->index][field] : nullptr;
      if (!value || (common && value != common))
        return merged_fields_.emplace_back(graph_.new_phi(block, field_types_[field]), field).first;
      common = value;
    }
    return common;
  }

  void join_inputs(const VirtualObject& object, std::span<Node* const> phis) {
    for (size_t edge = 0; edge < object.node->inputs.size(); ++edge) {
      Block* from = object.node->block->predecessors[edge];
      Node* input = object.node->input(edge);
      const VirtualObject* source = object_for(input);
      for (size_t i = 0; i < phis.size(); ++i) {
        graph_.append_input(phis[i], source ? values_at_end_[from->index][source->first_field + i]
                                            : field_of_real(input, *object.family, i, from));
      }
    }
  }

  Node* field_of_real(Node* real, const VirtualFamily& family, size_t field, Block* block) {
    if (field == family.members.size()) return real;
    const VirtualMember& member = family.members[field];
    if (real->is_constant() || !member.is_read_through_phi) return graph_.constant(type_of(member.type), 0);
    Node* load =
        Builder(graph_, block)
            .load(member.type, {real, static_cast<int32_t>(member.offset)}, AccessMode::kPlain, member.location);
    std::swap(block->nodes.back(), block->nodes[block->nodes.size() - 2]);
    return load;
  }

  void rewrite(Block* block) {
    values_ = values_at_end_[block->index] = values_on_entry(block);
    original_.assign(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    Builder build(graph_, block);
    for (Node* node : original_) {
      if (const VirtualObject* made = object_for(node)) {
        for (size_t field = made->first_field; field < made->identity_field(); ++field)
          values_[field] = graph_.constant(field_types_[field], 0);
        if (made->family->is_mixed) values_[made->identity_field()] = graph_.stand_in;
        continue;
      }
      if (node->state) describe_objects(node->state);
      if (has_condition(node->opcode)) compare_identities(*node);
      const VirtualObject* base = node->inputs.empty() ? nullptr : object_for(node->input(0));
      base ? replace_use(build, *node, *base) : void(build.append(node));
    }
  }

  // A virtual object differs from all others.
  void compare_identities(Node& test) {
    for (Node*& operand : test.inputs.first(2)) {
      const VirtualObject* object = object_for(operand);
      if (object && (!object->family->is_mixed || !operand->is(Opcode::kPhi))) {
        test.inputs[0] = graph_.int_constant(0);
        test.inputs[1] = graph_.int_constant(1);
        return;
      }
    }
    for (Node*& operand : test.inputs.first(2)) {
      if (const VirtualObject* object = object_for(operand)) operand = values_[object->identity_field()];
    }
  }

  void replace_use(Builder& build, Node& use, const VirtualObject& object) {
    if (use.is(Opcode::kMaterialize)) return materialize(build, use, object);
    if (use.is(Opcode::kObserve)) return;
    if (use.is(Opcode::kClassOf)) return void(use.replacement = object.family->allocation->input(0));
    size_t index = member_used_by(use, *object.family);
    BasicType type = object.family->members[index].type;
    Node*& field = values_[object.first_field + index];
    if (use.is(Opcode::kLoad)) {
      use.replacement = field;
    } else if (is_locking(use)) {
      bool enters = use.is(Opcode::kMonitorEnter);
      if (!enters && use.state) build.guard(Condition::kNotEqual, field, graph_.int_constant(0), use.state, use.reason);
      field = build.binary(Opcode::kAdd, field, graph_.int_constant(enters ? 1 : -1));
    } else if (type == BasicType::kBoolean || size_of(type) >= sizeof(int32_t)) {
      field = use.input(2);
    } else {
      field = build.add(Opcode::kNarrow, Type::kInt, {use.input(2)});
      field->memory_type = type;
    }
  }

  void materialize(Builder& build, Node& request, const VirtualObject& object) {
    const VirtualFamily& family = *object.family;
    Node* made = request.replacement = build.append(copy_node(graph_, *family.allocation));
    made->state = request.state;
    for (size_t i = 0; i < family.members.size(); ++i) {
      const VirtualMember& member = family.members[i];
      if (Node* value = values_[object.first_field + i]; !value->is_constant(0))
        build.store(member.type, {made, static_cast<int32_t>(member.offset)}, value, AccessMode::kPlain,
                    member.location);
    }
    if (family.is_mixed && object.node->is(Opcode::kPhi))
      unsure_objects_.push_back({&request, values_[object.identity_field()], made, build.block()->nodes.back()});
  }

  void make_only_if_virtual(const Unsure& unsure) {
    Block* block = unsure.allocation->block;
    auto position_of = [&](const Node* node) {
      return static_cast<size_t>(std::ranges::find(block->nodes, node) - block->nodes.begin());
    };
    Block* rest = split_block(graph_, block, position_of(unsure.last) + 1);
    Block *making = split_block(graph_, block, position_of(unsure.allocation)), *skipping = graph_.new_block();
    Builder(graph_, block).branch(Condition::kEqual, unsure.identity, graph_.stand_in, making, skipping);
    Node* phi = unsure.materialize->replacement = graph_.new_phi(rest, Type::kRef);
    for (auto [from, value] : {std::pair(making, unsure.allocation), std::pair(skipping, unsure.identity)}) {
      Builder(graph_, from).jump(rest);
      graph_.append_input(phi, value);
    }
  }

  // See FrameState::is_object.
  void describe_objects(FrameState*& state) {
    mentioned_.clear();
    for_each_state_value(state, [&](const Node* value) {
      const VirtualObject* object = object_for(value);
      if (object && std::ranges::find(mentioned_, object) == mentioned_.end()) mentioned_.push_back(object);
    });
    for (const VirtualObject* object : mentioned_) {
      const VirtualFamily& family = *object->family;
      bool is_mixed = family.is_mixed && object->node->is(Opcode::kPhi);
      auto count = static_cast<uint32_t>(2 + 2 * family.members.size() + (is_mixed ? 4 : 0));
      state = graph_.new_state(state, nullptr, object->node->id, count, 0);
      state->is_object = true;
      std::ranges::copy(family.allocation->inputs, state->values.begin());
      auto next = state->values.begin() + 2;
      auto describe = [&](int64_t offset, BasicType type, Node* value) {
        *next++ = graph_.constant(Type::kInt, offset << 8 | static_cast<int>(type));
        *next++ = value;
      };
      if (is_mixed) {
        describe(0, BasicType::kReference, values_[object->identity_field()]);
        describe(0, BasicType::kReference, graph_.stand_in);
      }
      for (size_t i = 0; i < family.members.size(); ++i)
        describe(family.members[i].offset, family.members[i].type, values_[object->first_field + i]);
    }
  }

  Graph& graph_;
  std::vector<VirtualObject> objects_;
  std::vector<uint32_t> object_by_id_;  // The place in objects_ plus one.
  std::vector<Type> field_types_;
  std::vector<bool> changes_later_;  // A field is stored to in another block than the one that defines its object.
  std::vector<std::span<Node*>> values_at_end_;
  std::span<Node*> values_;
  std::vector<std::pair<Node*, size_t>> merged_fields_;
  std::vector<std::pair<const VirtualObject*, std::span<Node*>>> joined_objects_;
  std::vector<Unsure> unsure_objects_;
  std::vector<const VirtualObject*> mentioned_;
  std::vector<Node*> original_;
};

}  // namespace

bool replace_scalars(Graph& graph) {
  std::vector<VirtualFamily> families = analyze_escapes(graph);
  if (!families.empty()) ScalarReplacer(graph, families).run();
  return !families.empty();
}

bool remove_checkpoints(Graph& graph) {
  size_t removed = 0;
  for (Block* block : graph.blocks)
    removed += std::erase_if(block->nodes, [](const Node* node) { return node->is(Opcode::kCheckpoint); });
  return removed != 0;
}

}  // namespace weft::jit
