#include "runtime/races/variables.h"

#include <algorithm>
#include <vector>

#include "gc/access.h"

namespace weft {
namespace {

template <typename Visit>
void for_each_instance_field(const Class& klass, Visit visit) {
  for (const Class* holder = &klass; holder; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (!field.is_static()) visit(field);
    }
  }
}

std::string source_name_of(const Class& klass) {
  return klass.component ? source_name_of(*klass.component) + "[]" : klass.external_name();
}

}  // namespace

std::string name_of_variable(const ShadowedVariable& variable) {
  const Class& klass = *variable.object->klass();
  const Field* found = jit::static_field_at(variable.object, variable.offset);
  for_each_instance_field(klass, [&](const Field& field) {
    if (field.offset == variable.offset) found = &field;
  });
  return found ? found->holder->external_name() + "." + std::string(found->name->view()) : source_name_of(klass);
}

void clear_shadow_of_instance(Ref object) {
  own_word_of(object).store_relaxed(0);
  for_each_instance_field(*object->klass(), [&](const Field& field) {
    ShadowedVariable variable = variable_of_field(object, field);
    variable.word->store_relaxed(0);
    if (field.is_checked) variable.history().reads.store_relaxed(0);
  });
}

void forget_writes_behind_finals(Ref object, FunctionRef<bool(Stamp)> is_published) {
  constexpr size_t kMostObjects = 256;
  std::vector<Ref> reached;
  auto reach = [&](Ref holder, size_t offset) {
    Ref next = reached.size() < kMostObjects ? load_field<Ref>(holder, offset) : nullptr;
    if (next && (next->klass()->shape == Shape::kPlain || next->klass()->is_array()) &&
        std::ranges::find(reached, next) == reached.end())
      reached.push_back(next);
  };
  auto visit = [&](const ShadowedVariable& variable) {
    if (variable.type == BasicType::kReference) reach(variable.object, variable.offset);
    // Relaxed: as in check_write().
    Stamp write = variable.mask ? variable.word->load_relaxed() : 0;
    if (mask_of(write) != 0 && is_published(write))
      variable.word->atomic().compare_exchange_strong(write, 0, std::memory_order_relaxed);
  };
  for_each_instance_field(*object->klass(), [&](const Field& field) {
    if (field.is_final() && field.type == BasicType::kReference) reach(object, field.offset);
  });
  for (size_t next = 0; next < reached.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
    Ref each = reached[next];
    for (int32_t i = 0; each->klass()->is_array() && i < array_length(each); ++i) visit(variable_of_element(each, i));
    for_each_instance_field(*each->klass(), [&](const Field& field) { visit(variable_of_field(each, field)); });
  }
}

}  // namespace weft
