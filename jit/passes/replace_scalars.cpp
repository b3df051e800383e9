// Scalar replacement. An object that is only ever the base of loads and stores at fixed offsets need not exist: its
// fields become values, and each state that mentions it says how deoptimisation would make it. Paths that have never
// run are not in the graph, so escaping only on those does not count.
//
// No other thread can see such an object's lock, so that becomes one more member: how often it is held.
//
// An object that another holds counts as escaping. Once the holder is gone, the next round finds it.
#include <algorithm>
#include <utility>

#include "jit/ir/builder.h"
#include "jit/passes/passes.h"
#include "objects/class.h"

namespace weft::jit {
namespace {

constexpr int64_t kMaxReplacedArrayLength = 16;
constexpr int64_t kLockCountOffset = offsetof(Object, lock_word);
// In one round, which keeps a value for each of them at the end of each block.
constexpr size_t kMaxReplacedFields = 128;

class ScalarReplacer {
 public:
  explicit ScalarReplacer(Graph& graph) : graph_(graph), object_by_id_(graph.node_id_limit(), kNone) {}

  bool run() {
    find_allocations();
    if (objects_.empty()) return false;
    find_uses();
    if (!number_fields()) return false;
    values_at_end_.resize(graph_.blocks.size());
    for (Block* block : graph_.blocks) rewrite(block);
    for (auto [phi, field] : phis_) {
      for (Block* predecessor : phi->block->predecessors)
        graph_.append_input(phi, values_at_end_[predecessor->index][field]);
    }
    graph_.apply_replacements();
    return true;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Member {
    int64_t offset;
    BasicType type;
    bool changes_later = false;  // It is stored to in another block than the allocation's.

    int64_t end() const { return offset + size_of(type); }
  };
  struct Candidate {
    Node* allocation;
    int64_t first_offset, size;
    std::vector<Member> members = {};
    bool escapes = false;
    size_t first_field = 0;
  };

  Candidate* candidate_for(const Node* value) {
    if (!value || value->id >= object_by_id_.size() || object_by_id_[value->id] == kNone) return nullptr;
    Candidate& object = objects_[object_by_id_[value->id]];
    return object.escapes ? nullptr : &object;
  }

  void find_allocations() {
    for (Block* block : graph_.blocks) {
      for (Node* node : block->nodes) {
        if ((!node->is(Opcode::kNew) && !node->is(Opcode::kNewArray)) || !node->input(0)->is_constant()) continue;
        const auto& klass = *reinterpret_cast<const Class*>(node->input(0)->value);
        Candidate object = {node, sizeof(Object), klass.instance_size};
        if (node->is(Opcode::kNewArray)) {
          const Node* length = node->input(1);
          if (!length->is_constant() || length->value < 0 || length->value > kMaxReplacedArrayLength) continue;
          object = {node, klass.instance_size, klass.instance_size + (length->value << klass.element_shift)};
        } else if (klass.shape != Shape::kPlain) {
          continue;
        }
        object_by_id_[node->id] = static_cast<uint32_t>(objects_.size());
        objects_.push_back(std::move(object));
      }
    }
  }

  void find_uses() {
    for (Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) note_inputs(*phi);
      for (const Node* node : block->nodes) note_inputs(*node);
    }
  }

  void note_inputs(const Node& user) {
    for (size_t i = 0; i < user.inputs.size(); ++i) {
      if (Candidate* object = candidate_for(user.input(i))) object->escapes = i != 0 || !note_access(*object, user);
    }
  }

  static bool is_locking(const Node& node) { return node.is(Opcode::kMonitorEnter) || node.is(Opcode::kMonitorExit); }

  // False unless `access` uses one whole member.
  static bool note_access(Candidate& object, const Node& access) {
    Member used = {kLockCountOffset, BasicType::kInt};
    if (!is_locking(access)) {
      used = {access.value, access.memory_type};
      if ((!access.is(Opcode::kLoad) && !access.is(Opcode::kStore)) || !access.input(1)->is_constant(0) ||
          access.location == kAnyLocation || used.offset < object.first_offset || used.end() > object.size) {
        return false;
      }
    }
    auto member = std::find_if(object.members.begin(), object.members.end(), [&](const Member& other) {
      return other.offset < used.end() && used.offset < other.end();
    });
    if (member == object.members.end()) member = object.members.insert(member, used);
    member->changes_later |= !access.is(Opcode::kLoad) && access.block != object.allocation->block;
    return member->offset == used.offset && member->type == used.type;
  }

  bool number_fields() {
    bool has_any = false;
    for (Candidate& object : objects_) {
      object.escapes |= field_count_ + object.members.size() > kMaxReplacedFields;
      if (object.escapes) continue;
      object.first_field = std::exchange(field_count_, field_count_ + object.members.size());
      has_any = true;
    }
    return has_any;
  }

  // A field is null wherever its object is not available.
  std::span<Node*> values_on_entry(Block* block) {
    std::span<Node*> values = graph_.arena().array<Node*>(field_count_);
    for (const Candidate& object : objects_) {
      Block* home = object.allocation->block;
      if (object.escapes || home->index >= block->index || object.members.empty() ||
          !values_at_end_[block->dominator->index][object.first_field]) {
        continue;
      }
      for (size_t i = 0, field = object.first_field; i < object.members.size(); ++i, ++field) {
        values[field] = object.members[i].changes_later ? merge(block, field, type_of(object.members[i].type))
                                                        : values_at_end_[home->index][field];
      }
    }
    return values;
  }

  Node* merge(Block* block, size_t field, Type type) {
    Node* common = nullptr;
    for (const Block* predecessor : block->predecessors) {
      Node* value = predecessor->index < block->index ? values_at_end_[predecessor->index][field] : nullptr;
      if (!value || (common && value != common)) return phis_.emplace_back(graph_.new_phi(block, type), field).first;
      common = value;
    }
    return common;
  }

  void rewrite(Block* block) {
    std::span<Node*> values = values_at_end_[block->index] = values_on_entry(block);
    std::vector<Node*> nodes(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    Builder build(graph_, block);
    for (Node* node : nodes) {
      if (Candidate* base = node->inputs.empty() ? nullptr : candidate_for(node->input(0))) {
        replace_access(build, *node, *base, values);
        continue;
      }
      build.append(node);
      if (Candidate* object = candidate_for(node)) {
        for (size_t i = 0; i < object->members.size(); ++i)
          values[object->first_field + i] = graph_.constant(type_of(object->members[i].type), 0);
        node->replacement = graph_.new_node(Opcode::kEliminated, Type::kRef);
        node->replacement->value = node->id;
      } else if (node->state) {
        describe_objects(node->state, values);
      }
    }
  }

  void replace_access(Builder& build, Node& access, const Candidate& object, std::span<Node*> values) {
    int64_t offset = is_locking(access) ? kLockCountOffset : access.value;
    auto member = std::find_if(object.members.begin(), object.members.end(),
                               [&](const Member& other) { return other.offset == offset; });
    Node*& field = values[object.first_field + (member - object.members.begin())];
    if (access.is(Opcode::kLoad)) {
      access.replacement = field;
    } else if (is_locking(access)) {
      bool enters = access.is(Opcode::kMonitorEnter);
      if (!enters && access.state) {
        describe_objects(access.state, values);
        build.guard(Condition::kNotEqual, field, graph_.int_constant(0), access.state, access.reason);
      }
      field = build.binary(Opcode::kAdd, field, graph_.int_constant(enters ? 1 : -1));
    } else if (member->type == BasicType::kBoolean || size_of(member->type) >= sizeof(int32_t)) {
      field = access.input(2);
    } else {
      field = build.add(Opcode::kNarrow, Type::kInt, {access.input(2)});
      field->memory_type = member->type;
    }
  }

  void describe_objects(FrameState*& state, std::span<Node*> values) {
    mentioned_.clear();
    for_each_state_value(state, [&](const Node* value) {
      Candidate* object = candidate_for(value);
      if (object && std::find(mentioned_.begin(), mentioned_.end(), object) == mentioned_.end())
        mentioned_.push_back(object);
    });
    for (const Candidate* object : mentioned_) {
      const Node& allocation = *object->allocation;
      state = graph_.new_state(state, nullptr, allocation.id, static_cast<uint32_t>(2 + 2 * object->members.size()), 0);
      state->is_object = true;
      std::copy(allocation.inputs.begin(), allocation.inputs.end(), state->values.begin());
      for (size_t i = 0; i < object->members.size(); ++i) {
        const Member& member = object->members[i];
        state->values[2 + 2 * i] = graph_.constant(Type::kInt, member.offset << 8 | static_cast<int>(member.type));
        state->values[3 + 2 * i] = values[object->first_field + i];
      }
    }
  }

  Graph& graph_;
  std::vector<Candidate> objects_;
  std::vector<uint32_t> object_by_id_;
  size_t field_count_ = 0;
  std::vector<std::span<Node*>> values_at_end_;
  std::vector<std::pair<Node*, size_t>> phis_;  // With the field that each merges.
  std::vector<const Candidate*> mentioned_;
};

}  // namespace

bool replace_scalars(Graph& graph) { return ScalarReplacer(graph).run(); }

}  // namespace weft::jit
