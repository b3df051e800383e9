// What a method has done since it became warm, for the compiler to bet on.
//
// There are two words for each byte of code, and an instruction uses those that lie under it. Every access is relaxed
// and updates may be lost: a wrong bet costs a deoptimisation and never a wrong result.
#pragma once

#include <span>
#include <string_view>

#include "objects/class.h"

namespace weft {

// Why compiled code has left for the interpreter. Once an instruction has trapped, it is compiled without that bet.
enum class Trap : uint8_t {
  kUnlinked,      // Its operand was not resolved, or its class was not initialised.
  kUnreached,     // It had never run, or never branched that way.
  kFailedCheck,   // It throws: null, bounds, cast, array store or division.
  kWrongType,     // The profile did not foresee this class, or null.
  kSlowPath,      // An intrinsic's usual case does not apply.
  kHoisted,       // At a loop's header: a check that was moved out of the loop has failed.
  kHoistedAside,  // The same for one that not every iteration makes.
  // These are not recorded at an instruction.
  kException,    // A handler or a synchronized method was compiled as if nothing were ever thrown.
  kInitialized,  // A class that the code has a barrier for has been initialised.
  kInterpret,    // Nothing was assumed, but only the interpreter has code for this. The compiled code stays.
};

std::string_view name_of(Trap trap);

struct BranchCounts {
  uint32_t taken = 0, not_taken = 0;
};

// The first classes met at an invoke, a checkcast or an instanceof, the commonest first.
struct TypeCounts {
  static constexpr uint32_t kClasses = 4;

  Class* classes[kClasses] = {};
  uint32_t counts[kClasses] = {};
  uint32_t others = 0;
  bool saw_null = false;

  uint32_t total() const { return counts[0] + counts[1] + counts[2] + counts[3] + others; }
  void drop(uint32_t row);
};

struct MethodProfile {
  static size_t size_for(const Method& method) {
    return sizeof(MethodProfile) + method.code.size() * (kWordsPerByte * sizeof(uint32_t) + 1);
  }

  [[gnu::always_inline]] void record_branch(uint32_t bci, bool taken) { count(words_at(bci), taken ? 0 : 1, 2); }
  // The default is the case after the last.
  void record_case(uint32_t bci, uint32_t index, uint32_t cases) { count(words_at(bci), index, cases + 1); }
  [[gnu::always_inline]] void record_class(uint32_t bci, const Class* klass) {
    auto address = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(klass));
    Word* words = words_at(bci);
    uint32_t row = 0;
    for (; row < TypeCounts::kClasses; ++row) {
      uint32_t found = words[row].load_relaxed() & kClassMask;
      if (found == 0) words[row].store_relaxed(address);
      if (found == 0 || found == address) break;
    }
    count(words, row, TypeCounts::kClasses + 1);
  }
  [[gnu::always_inline]] void record_object(uint32_t bci, Ref object) {
    if (object) return record_class(bci, object->klass());
    Word& others = words_at(bci)[TypeCounts::kClasses];
    others.store_relaxed(others.load_relaxed() | kSawNull);
  }
  void record_trap(uint32_t bci, Trap trap) { traps()[bci].atomic().fetch_or(bit_of(trap), std::memory_order_relaxed); }

  BranchCounts branch_at(uint32_t bci) const { return {count_at(bci, 0), count_at(bci, 1)}; }
  uint32_t count_at(uint32_t bci, uint32_t row) const { return words_at(bci)[row].load_relaxed() & kCountMask; }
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
  using Word = Shared<uint32_t>;
  static constexpr uint32_t kCountMask = 0x7f, kSawNull = 0x80;
  static constexpr size_t kWordsPerByte = 2;

  static uint8_t bit_of(Trap trap) { return static_cast<uint8_t>(1 << static_cast<int>(trap)); }
  Word* words_at(uint32_t bci) const {
    return reinterpret_cast<Word*>(const_cast<MethodProfile*>(this) + 1) + bci * kWordsPerByte;
  }
  Shared<uint8_t>* traps() const { return reinterpret_cast<Shared<uint8_t>*>(words_at(code_length)); }

  // When a count is full, all of the instruction's are halved. That keeps their ratios, and none returns to zero.
  [[gnu::always_inline]] static void count(Word* words, uint32_t row, uint32_t rows) {
    uint32_t word = words[row].load_relaxed();
    if ((word & kCountMask) != kCountMask) return words[row].store_relaxed(word + 1);
    for (Word& other : std::span(words, rows)) {
      // A plain store could bring back a class that has just been forgotten.
      word = other.load_relaxed();
      if ((word & kCountMask) > 1)
        other.atomic().compare_exchange_weak(word, word - (word & kCountMask) / 2, std::memory_order_relaxed);
    }
  }
};

}  // namespace weft
