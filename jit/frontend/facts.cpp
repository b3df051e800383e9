#include "jit/frontend/facts.h"

#include <algorithm>

#include "jit/frontend/folding.h"
#include "objects/descriptor.h"

namespace weft::jit {
namespace {

constexpr size_t kValueBuckets = 1024;
// Bounds the time spent on a value that is tested over and over. Older facts are forgotten.
constexpr int kFactsSearched = 48;

bool is_better(ObjectType type, ObjectType than) {
  if (!type.klass || than.is_exact) return false;
  if (!than.klass || type.is_exact || type.klass->is_subtype_of(than.klass)) return true;
  return than.klass->is_interface() && !type.klass->is_interface() && type.klass->super;
}

ObjectType sharpened(ObjectType type) {
  return {type.klass, type.is_exact || (type.klass && has_no_subtypes(*type.klass))};
}

std::optional<bool> decide_instance(ObjectType type, const Class& klass) {
  if (!type.klass) return std::nullopt;
  if (type.klass->is_subtype_of(&klass)) return true;
  if (type.is_exact) return false;
  bool has_interface = type.klass->element_class().is_interface() || klass.element_class().is_interface();
  return has_interface || klass.is_subtype_of(type.klass) ? std::nullopt : std::optional(false);
}

}  // namespace

Facts::Facts(Graph& graph, Constants& constants, VmQuery& vm)
    : graph_(graph), constants_(constants), vm_(vm), buckets_(kValueBuckets) {}

void Facts::enter(Block* block) {
  dominators_.resize(block->dominator_depth + 1);
  for (; block && dominators_[block->dominator_depth] != block; block = block->dominator)
    dominators_[block->dominator_depth] = block;
}

template <typename Visit>
void Facts::for_each_fact(const Node* node, Visit&& visit) {
  int searched = 0;
  for (Fact* fact = about(node).facts; fact && searched < kFactsSearched; fact = fact->next, ++searched) {
    if (holds_here(fact->block)) visit(*fact);
  }
}

void Facts::add_fact(const Node* node, Node* other, Condition condition, ObjectType type) {
  Fact*& first = about(node).facts;
  first = graph_.arena().make<Fact>(Fact{first, dominators_.back(), other, condition, type});
}

void Facts::assume(Condition condition, Node* left, Node* right) {
  if (is_floating(left->type) || left->is_floating_constant()) return;
  if (left->is(Opcode::kClassOf) && right->is_constant() &&
      (condition == Condition::kEqual || condition == Condition::kSubtype)) {
    return assume_type(left->input(0), {constant_class(right), condition == Condition::kEqual});
  }
  add_fact(left, right, condition);
  if (!right->is_floating_constant() && !is_subtype_test(condition)) add_fact(right, left, commute(condition));
}

std::optional<bool> Facts::decide(Condition condition, Node* left, Node* right) {
  std::optional<bool> outcome = fold_condition(condition, left, right);
  if (outcome || is_floating(left->type)) return outcome;
  if (left->is(Opcode::kClassOf) && right->is_constant() && right->value) {
    outcome = is_instance(left->input(0), *constant_class(right));
    if (outcome && is_subtype_test(condition)) return *outcome == (condition == Condition::kSubtype);
    if (outcome == false) return condition == Condition::kNotEqual;
    outcome.reset();
  }
  Condition opposite = negate(condition, left->type);
  for_each_fact(left, [&](const Fact& fact) {
    if (fact.other == right) {
      if (implies(fact.condition, condition)) outcome = true;
      if (implies(fact.condition, opposite)) outcome = false;
    } else if (fact.other && fact.condition == Condition::kEqual && fact.other->is_floating_constant() && !outcome) {
      outcome = fold_condition(condition, fact.other, right);
    }
  });
  return outcome;
}

void Facts::set_type(const Node* object, ObjectType type) { about(object).type = sharpened(type); }

void Facts::set_declared_type(const Node* object, const Class& context, std::string_view descriptor) {
  Value& value = about(object);
  if (object->type != Type::kRef || object->is_floating_constant() || value.type.klass || value.descriptor) return;
  value.context = &context;
  value.descriptor = descriptor.data();
}

void Facts::assume_type(const Node* object, ObjectType type) {
  if (!object->is_floating_constant()) add_fact(object, nullptr, Condition::kEqual, sharpened(type));
}

ObjectType Facts::own_type(const Node* object) {
  if (Ref constant = constants_.value_of(object)) return {constant->klass(), true};
  if (const char* text = std::exchange(about(object).descriptor, nullptr)) {
    std::string_view name = first_descriptor(text);
    if (name[0] == 'L') name = name.substr(1, name.size() - 2);
    // The verifier lets anything pass for an interface.
    Class* klass = vm_.find_class(about(object).context, name);
    if (klass && !klass->element_class().is_interface()) set_type(object, {klass});
  }
  return about(object).type;
}

ObjectType Facts::type_of(const Node* object) {
  ObjectType best = own_type(object);
  if (best.is_exact) return best;
  for_each_fact(object, [&](const Fact& fact) {
    if (is_better(fact.type, best)) best = fact.type;
  });
  return best;
}

std::optional<bool> Facts::is_instance(const Node* object, const Class& klass) {
  if (!klass.super && !klass.is_primitive()) return true;
  std::optional<bool> outcome = decide_instance(own_type(object), klass);
  for_each_fact(object, [&](const Fact& fact) {
    if (!outcome) outcome = decide_instance(fact.type, klass);
  });
  return outcome;
}

Node*& Facts::bucket_of(const Node& operation) {
  size_t hash = static_cast<size_t>(operation.opcode);
  for (const Node* input : operation.inputs) hash = hash * 61 + input->id;
  return buckets_[hash % kValueBuckets];
}

Node* Facts::find_equivalent(const Node& operation) {
  for (Node* node = bucket_of(operation); node; node = about(node).next_in_bucket) {
    if (computes_the_same(*node, operation) && holds_here(node->block)) return node;
  }
  return nullptr;
}

void Facts::add_available(Node* node) { about(node).next_in_bucket = std::exchange(bucket_of(*node), node); }

}  // namespace weft::jit
