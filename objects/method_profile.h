// What a method has done since it became warm, for the compiler to bet on.
//
// There is a word for each byte of code, and an instruction uses the three that lie under it. Every access is relaxed
// and updates may be lost: a wrong bet costs a deoptimisation and never a wrong result.
#pragma once

#include <span>

#include "objects/class.h"

namespace weft {

// Why compiled code has left for the interpreter. Once an instruction has trapped, it is compiled without that bet.
enum class Trap : uint8_t {
  kUnlinked,     // Its operand was not resolved, or its class was not initialised.
  kUnreached,    // It had never run, or never branched that way.
  kFailedCheck,  // It throws: null, bounds, cast, array store or division.
  kWrongType,    // The profile did not foresee this class, or null.
  kSlowPath,     // An intrinsic's usual case does not apply.
  kHoisted,      // At a loop's header: a check that was moved out of the loop has failed.
  // These are not recorded at an instruction.
  kException,    // A handler or a synchronized method was compiled as if nothing were ever thrown.
  kInitialized,  // A class that the code has a barrier for has been initialised.
  kInterpret,    // Nothing was assumed, but only the interpreter has code for this. The compiled code stays.
};

struct BranchCounts {
  uint32_t taken = 0, not_taken = 0;
};

// The first two classes met at an invoke, a checkcast or an instanceof.
struct TypeCounts {
  static constexpr uint32_t kClasses = 2;

  Class* classes[kClasses] = {};
  uint32_t counts[kClasses] = {};
  uint32_t others = 0;
  bool saw_null = false;

  uint32_t total() const { return counts[0] + counts[1] + others; }
  void drop(uint32_t row);
};

struct MethodProfile {
  static size_t size_for(const Method& method) { return sizeof(MethodProfile) + method.code.size() * 5; }

  [[gnu::always_inline]] void record_branch(uint32_t bci, bool taken) { count(bci, taken ? 0 : 1); }
  [[gnu::always_inline]] void record_class(uint32_t bci, const Class* klass) {
    auto address = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(klass));
    uint32_t row = 0;
    for (; row < TypeCounts::kClasses; ++row) {
      uint32_t found = words()[bci + row].load_relaxed() & kClassMask;
      if (found == 0) words()[bci + row].store_relaxed(address);
      if (found == 0 || found == address) break;
    }
    count(bci, row);
  }
  [[gnu::always_inline]] void record_object(uint32_t bci, Ref object) {
    if (object) return record_class(bci, object->klass());
    words()[bci + 2].store_relaxed(words()[bci + 2].load_relaxed() | kSawNull);
  }
  void record_trap(uint32_t bci, Trap trap) { traps()[bci].atomic().fetch_or(bit_of(trap), std::memory_order_relaxed); }

  BranchCounts branch_at(uint32_t bci) const { return {count_at(bci), count_at(bci + 1)}; }
  // The classes may have died already, and may be unloaded at the next safepoint.
  TypeCounts types_at(uint32_t bci) const;
  bool has_trapped(uint32_t bci, Trap trap) const { return traps()[bci].load_relaxed() & bit_of(trap); }
  // Before classes are unloaded. Threads may be recording meanwhile.
  void forget_dead_classes();

  Method* method;
  uint32_t code_length;
  // Zero until an exception passes through it, and then the number of the first compilation to know that.
  Shared<uint32_t> first_exception;
  // How often its compiled code has been thrown away.
  Shared<uint16_t> recompilations;
  // Method::calls_left when a loop was last found hot. If it has changed, so has the activation.
  Shared<int32_t> calls_at_hot_loop;

 private:
  // A word holds a class's address, if any, above a count.
  static constexpr uint32_t kCountMask = 0x7f, kSawNull = 0x80;

  static uint8_t bit_of(Trap trap) { return static_cast<uint8_t>(1 << static_cast<int>(trap)); }
  Shared<uint32_t>* words() const { return reinterpret_cast<Shared<uint32_t>*>(const_cast<MethodProfile*>(this) + 1); }
  Shared<uint8_t>* traps() const { return reinterpret_cast<Shared<uint8_t>*>(words() + code_length); }
  uint32_t count_at(uint32_t index) const { return words()[index].load_relaxed() & kCountMask; }

  // When a count is full, all three are halved. That keeps their ratios, and none returns to zero.
  [[gnu::always_inline]] void count(uint32_t bci, uint32_t row) {
    uint32_t word = words()[bci + row].load_relaxed();
    if ((word & kCountMask) != kCountMask) return words()[bci + row].store_relaxed(word + 1);
    for (uint32_t index = bci; index < bci + 3; ++index) {
      // A plain store could bring back a class that has just been forgotten.
      word = words()[index].load_relaxed();
      words()[index].atomic().compare_exchange_weak(word, word - (word & kCountMask) / 2, std::memory_order_relaxed);
    }
  }
};

}  // namespace weft
