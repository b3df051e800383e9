// The locals or the operands of the frame that the type checker carries through a method.
//
// A frame may have 65,535 of each, and so may be far larger than the bytes that declare it or jump to it. Every change
// is therefore written in a journal, and adopting a declared frame, or comparing with one, looks only at what has
// changed since the same was last done with that frame or with one that it shares slots with.
#pragma once

#include <optional>
#include <vector>

#include "runtime/classfile/stack_map_table.h"

namespace weft {

class CurrentSlots {
 public:
  using Type = VerificationType;
  using Slots = StackMapTable::Slots;

  explicit CurrentSlots(const StackMapTable& table) : table_(table) {}

  // For another method.
  void clear();

  uint32_t size() const { return size_; }
  // Top if it was never set. An operand that has been popped lingers.
  Type operator[](uint32_t position) const { return position < types_.size() ? types_[position] : Type::kTop; }
  void set(uint32_t position, Type type) {
    if ((*this)[position] != type) change(position, type);
  }
  void resize(uint32_t size) { size_ = size; }
  void push(Type type) { set(size_++, type); }
  Type pop() { return (*this)[--size_]; }

  void replace(Type uninitialized, Type initialized);
  void adopt(Slots declared);
  // A position at which `suits(found, expected)` is false. After one has been found, later answers mean nothing.
  std::optional<uint32_t> find_mismatch(Slots declared, FunctionRef<bool(Type, Type)> suits);

 private:
  void change(uint32_t position, Type type);
  bool is_adopted(Slots slots) const {
    return slots.count <= adopted_.size() && adopted_[slots.count - 1] == slots.last;
  }

  const StackMapTable& table_;
  std::vector<Type> types_;
  uint32_t size_ = 0;
  std::vector<uint32_t> journal_;        // Positions. Its length is the time.
  std::vector<uint32_t> uninitialized_;  // Positions that may hold such a type.
  std::vector<uint32_t> adopted_;        // The links of the list that was adopted last, by position.
  uint32_t adopted_at_ = 0;
  std::vector<int64_t> matched_at_;  // By link: when the list that it ends was last found to suit, or -1.
};

}  // namespace weft
