#include "runtime/classfile/current_slots.h"

#include <algorithm>
#include <utility>

namespace weft {

void CurrentSlots::clear() {
  for (uint32_t position : journal_) types_[position] = Type::kTop;
  journal_.clear();
  uninitialized_.clear();
  adopted_.clear();
  matched_at_.clear();
  size_ = adopted_at_ = 0;
}

void CurrentSlots::change(uint32_t position, Type type) {
  if (position >= types_.size()) types_.resize(2 * position + 16);
  types_[position] = type;
  journal_.push_back(position);
  if (type.is_uninitialized()) uninitialized_.push_back(position);
}

void CurrentSlots::replace(Type uninitialized, Type initialized) {
  std::erase_if(uninitialized_, [&](uint32_t position) {
    if (types_[position] == uninitialized) change(position, initialized);
    return !types_[position].is_uninitialized();
  });
}

void CurrentSlots::adopt(Slots declared) {
  const size_t changed_until = journal_.size();
  for (uint32_t position = declared.count; position < adopted_.size(); ++position) set(position, Type::kTop);
  adopted_.resize(declared.count, UINT32_MAX);
  for (Slots rest = declared; rest.count > 0 && !is_adopted(rest); rest = table_.without_last(rest)) {
    adopted_[rest.count - 1] = rest.last;
    set(rest.count - 1, table_.type_of(rest.last));
  }
  for (size_t time = adopted_at_; time < changed_until; ++time) {
    const uint32_t position = journal_[time];
    set(position, position < declared.count ? table_.type_of(adopted_[position]) : Type::kTop);
  }
  adopted_at_ = static_cast<uint32_t>(journal_.size());
  size_ = declared.count;
}

std::optional<uint32_t> CurrentSlots::find_mismatch(Slots declared, FunctionRef<bool(Type, Type)> suits) {
  constexpr int64_t kStepsOfALookup = 8;
  const auto now = static_cast<int64_t>(journal_.size());
  if (declared.count > 0) matched_at_.resize(table_.link_count(), -1);
  for (Slots rest = declared; rest.count > 0; rest = table_.without_last(rest)) {
    int64_t since = std::exchange(matched_at_[rest.last], now);
    if (is_adopted(rest)) since = std::max<int64_t>(since, adopted_at_);
    if (since >= 0 && (now - since) * kStepsOfALookup <= rest.count) {
      for (uint32_t position : std::span(journal_).subspan(since)) {
        if (position < rest.count && !suits(types_[position], table_.type_at(rest, position))) return position;
      }
      break;
    }
    if (!suits((*this)[rest.count - 1], table_.type_of(rest.last))) return rest.count - 1;
  }
  return std::nullopt;
}

}  // namespace weft
