#include "jit/passes/linear_form.h"

#include <algorithm>

namespace weft::jit {

LinearForm::LinearForm(const Node* value) {
  constexpr int kDeepest = 7;
  if (!add(value, 1, kDeepest)) {
    terms_ = {Term{value->id, 1}};
    constant_ = 0;
  }
  std::ranges::sort(terms_);
}

// False if there are too many terms.
bool LinearForm::add(const Node* value, uint32_t factor, int depth) {
  if (value->is_constant()) {
    constant_ += factor * static_cast<uint32_t>(value->value);
    return true;
  }
  if (depth > 0 && (value->is(Opcode::kAdd) || value->is(Opcode::kSub))) {
    return add(value->input(0), factor, depth - 1) &&
           add(value->input(1), value->is(Opcode::kAdd) ? factor : 0 - factor, depth - 1);
  }
  if (depth > 0 && (value->is(Opcode::kMul) || value->is(Opcode::kShl)) && value->input(1)->is_constant()) {
    auto operand = static_cast<uint32_t>(value->input(1)->value);
    return add(value->input(0), value->is(Opcode::kMul) ? factor * operand : factor << (operand & 31), depth - 1);
  }
  auto term = std::ranges::find_if(terms_, [&](Term used) { return used.factor != 0 && used.id == value->id; });
  if (term == terms_.end()) term = std::ranges::find(terms_, Term{});
  if (term == terms_.end()) return false;
  *term = term->factor + factor == 0 ? Term{} : Term{value->id, term->factor + factor};
  return true;
}

std::optional<int32_t> LinearForm::distance_to(const LinearForm& other) const {
  constexpr int32_t kFarthest = 1 << 20;
  auto distance = static_cast<int32_t>(other.constant_ - constant_);
  if (terms_ != other.terms_ || distance < -kFarthest || distance > kFarthest) return std::nullopt;
  return distance;
}

}  // namespace weft::jit
