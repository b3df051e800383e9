// Jumps and addresses, kept beside the instruction bytes until the code's place is known. That lets each jump take the
// shortest encoding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::jit {

// The condition codes of x86, by their encoding.
enum class Flag : uint8_t {
  kOverflow,
  kNoOverflow,
  kBelow,
  kAboveEqual,
  kEqual,
  kNotEqual,
  kBelowEqual,
  kAbove,
  kSign,
  kNoSign,
  kParity,
  kNoParity,
  kLess,
  kGreaterEqual,
  kLessEqual,
  kGreater,
  kAlways,
};

constexpr Flag operator!(Flag flag) { return static_cast<Flag>(static_cast<int>(flag) ^ 1); }

enum class Label : uint32_t {};

// `at` is always the number of bytes emitted so far, and never decreases.
class Linker {
 public:
  Label new_label() {
    offsets_.push_back(kUnbound);
    return static_cast<Label>(offsets_.size() - 1);
  }
  // For data that lies before the first instruction.
  Label label_at(int32_t offset) {
    offsets_.push_back(offset);
    return static_cast<Label>(offsets_.size() - 1);
  }

  void bind(size_t at, Label label) { add(at, Kind::kLabel, static_cast<uint32_t>(label)); }
  void jump(size_t at, Flag flag, Label label) {
    add(at, Kind::kJump, static_cast<uint32_t>(label), flag == Flag::kAlways ? 5 : 6, flag);
  }
  // With instructions that do nothing.
  void align(size_t at, uint8_t alignment) { add(at, Kind::kPadding, alignment, static_cast<uint8_t>(alignment - 1)); }
  // These fill in the four bytes before `at`. An external address is below 2 GiB.
  void refer_relative(size_t at, Label label) { add(at, Kind::kRelative, static_cast<uint32_t>(label)); }
  void refer_absolute(size_t at, Label label) { add(at, Kind::kAbsolute, static_cast<uint32_t>(label)); }
  void refer_external(size_t at, const void* address) {
    add(at, Kind::kExternal, static_cast<uint32_t>(reinterpret_cast<uintptr_t>(address)));
  }

  // Settles all offsets, and returns the size of the whole.
  size_t lay_out(size_t byte_count);
  // After lay_out().
  uint32_t offset_of(Label label) const { return static_cast<uint32_t>(offsets_[static_cast<uint32_t>(label)]); }
  void copy_to(std::span<const uint8_t> bytes, std::byte* start) const;

 private:
  static constexpr int32_t kUnbound = INT32_MIN;

  enum class Kind : uint8_t { kLabel, kJump, kPadding, kRelative, kAbsolute, kExternal };
  struct Item {
    uint32_t at;
    uint32_t operand;
    Kind kind;
    uint8_t size;  // Of what it inserts.
    Flag flag;
  };

  void add(size_t at, Kind kind, uint32_t operand, uint8_t size = 0, Flag flag = Flag::kAlways) {
    items_.push_back({static_cast<uint32_t>(at), operand, kind, size, flag});
  }
  void shorten_jumps();
  uint32_t place_labels(bool settle_padding);

  std::vector<Item> items_;
  std::vector<int32_t> offsets_;
};

}  // namespace weft::jit
