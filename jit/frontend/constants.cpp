#include "jit/frontend/constants.h"

#include <algorithm>

#include "objects/loader_data.h"

namespace weft::jit {

// Addresses change at every collection, so there is nothing to hash; the size of a graph bounds the search.
Node* Constants::object(Ref object) {
  if (!object) return graph_.null_constant();
  auto found = std::find_if(entries_.begin(), entries_.end(), [&](Entry entry) { return *entry.handle == object; });
  auto index = static_cast<uint32_t>(found - entries_.begin());
  if (found == entries_.end()) entries_.push_back({handles_.add(object)});
  Node* node = graph_.object_constant(index);
  node->location = location_of(*object->klass());
  return node;
}

void Constants::depend_on(const Class& klass) {
  if (klass.loader_data->is_immortal()) return;
  auto index = static_cast<size_t>(object(klass.mirror())->value);
  entries_[index].is_used = true;
}

Node* Constants::klass(const Class& klass) {
  depend_on(klass);
  return graph_.address_constant(&klass);
}

Node* Constants::method(const Method& method) {
  depend_on(*method.holder);
  return graph_.address_constant(&method);
}

void Constants::assume(const Assumption& assumption) {
  if (std::find(assumptions_.begin(), assumptions_.end(), assumption) != assumptions_.end()) return;
  assumptions_.push_back(assumption);
  if (assumption.kind == Assumption::Kind::kCallSiteTarget) {
    entries_[assumption.call_site].is_used = true;
  } else {
    depend_on(*assumption.klass);
  }
}

void Constants::mark_used() {
  auto mark = [&](const Node* value) {
    if (value && value->is(Opcode::kObject)) entries_[value->value].is_used = true;
  };
  uint32_t visit = graph_.new_visit_mark();
  for (Block* block : graph_.blocks) {
    for (Node* phi : block->phis) std::for_each(phi->inputs.begin(), phi->inputs.end(), mark);
    for (Node* node : block->nodes) {
      std::for_each(node->inputs.begin(), node->inputs.end(), mark);
      for (FrameState* state = node->state; state && state->visit_mark != visit; state = state->caller) {
        state->visit_mark = visit;
        std::for_each(state->values.begin(), state->values.end(), mark);
        mark(state->locked);
      }
    }
  }
}

void Constants::copy_used_to(std::span<Ref> table) const {
  for (size_t index = 0; index < entries_.size(); ++index) {
    if (entries_[index].is_used) table[index] = at(index);
  }
}

}  // namespace weft::jit
