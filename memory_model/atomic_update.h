// Java's fences and read-modify-write operations.
#pragma once

#include <cstdint>
#include <optional>

namespace weft {

// The library's load-load fence is an acquire fence, and its store-store fence a release fence.
enum class Fence : uint8_t { kAcquire, kRelease, kFull };

enum class UpdateKind : uint8_t {
  kCompareAndSet,
  kWeakCompareAndSet,
  kCompareAndExchange,
  kSet,
  kAdd,
  kAnd,
  kOr,
  kXor
};

// Values are bits, with zeros above the `bytes` that the variable has.
struct AtomicUpdate {
  UpdateKind kind = UpdateKind::kSet;
  uint8_t bytes = 8;
  uint64_t operand = 0;
  uint64_t expected = 0;

  bool operator==(const AtomicUpdate&) const = default;
  // Otherwise the operation returns what it found.
  bool returns_success() const { return kind <= UpdateKind::kWeakCompareAndSet; }
  // What it stores in place of `found`, if anything.
  std::optional<uint64_t> applied_to(uint64_t found) const {
    switch (kind) {
      case UpdateKind::kSet: return operand;
      case UpdateKind::kAdd: return low_bytes(found + operand, bytes);
      case UpdateKind::kAnd: return found & operand;
      case UpdateKind::kOr: return found | operand;
      case UpdateKind::kXor: return found ^ operand;
      default: return found == expected ? std::optional(operand) : std::nullopt;
    }
  }

  static constexpr uint64_t low_bytes(uint64_t bits, uint32_t count) { return bits & ~uint64_t{0} >> (64 - 8 * count); }
};

}  // namespace weft
