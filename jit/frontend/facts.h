// What is known about values where the graph is being built: their classes, the tests that they have passed, and which
// computations are available. A fact holds in the block where it was learnt and in all that this dominates.
#pragma once

#include <optional>
#include <string_view>

#include "jit/frontend/constants.h"

namespace weft::jit {

// Of an object, if it is not null.
struct ObjectType {
  Class* klass = nullptr;  // Null if unknown.
  bool is_exact = false;
};

class Facts {
 public:
  Facts(Graph& graph, Constants& constants, VmQuery& vm);

  // Building goes on in `block`, whose dominator and depth are set.
  void enter(Block* block);

  void assume(Condition condition, Node* left, Node* right);
  std::optional<bool> decide(Condition condition, Node* left, Node* right);
  bool is_non_null(Node* object) { return decide(Condition::kNotEqual, object, graph_.null_constant()) == true; }

  // These two hold wherever the value does. The class of a descriptor is looked up only if somebody asks.
  void set_type(const Node* object, ObjectType type);
  void set_declared_type(const Node* object, const Class& context, std::string_view descriptor);
  void assume_type(const Node* object, ObjectType type);
  ObjectType type_of(const Node* object);
  std::optional<bool> is_instance(const Node* object, const Class& klass);

  // How many dimensions of a constant array are @Stable.
  uint8_t& stable_dimensions(const Node* array) { return about(array).stable_dimensions; }
  // The Class* that a java.lang.Class was loaded from, or null.
  Node*& mirrored_class(const Node* mirror) { return about(mirror).mirrored_class; }

  // A node that computes the same as `operation` and is available here, or null.
  Node* find_equivalent(const Node& operation);
  void add_available(Node* node);

 private:
  struct Fact {
    Fact* next;
    Block* block;
    // A test of the value against `other`, or without that a type.
    Node* other;
    Condition condition;
    ObjectType type;
  };
  struct Value {
    Fact* facts = nullptr;
    Node* next_in_bucket = nullptr;
    Node* mirrored_class = nullptr;
    ObjectType type;
    const Class* context = nullptr;
    const char* descriptor = nullptr;
    uint8_t stable_dimensions = 0;
  };

  Value& about(const Node* node) {
    if (node->id >= values_.size()) values_.resize(graph_.node_id_limit() + 256);
    return values_[node->id];
  }
  bool holds_here(const Block* block) const {
    return block->dominator_depth < dominators_.size() && dominators_[block->dominator_depth] == block;
  }
  template <typename Visit>
  void for_each_fact(const Node* node, Visit&& visit);
  void add_fact(const Node* node, Node* other, Condition condition, ObjectType type = {});
  ObjectType own_type(const Node* object);
  Node*& bucket_of(const Node& operation);

  Graph& graph_;
  Constants& constants_;
  VmQuery& vm_;
  std::vector<Value> values_;
  std::vector<Block*> dominators_;  // Of the current block, by depth, ending with itself.
  std::vector<Node*> buckets_;
};

// Whether no class but `klass` can ever be a subtype of it.
inline bool has_no_subtypes(const Class& klass) {
  const Class& element = klass.element_class();
  return element.is_primitive() || element.is_final();
}

inline Class* constant_class(const Node* node) {
  return node->is_constant() ? reinterpret_cast<Class*>(node->value) : nullptr;
}

}  // namespace weft::jit
