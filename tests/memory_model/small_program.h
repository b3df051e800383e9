// A language of a few instructions: the input of both the search and the axiomatic checker.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace weft::small {

enum class Mode { kPlain, kOpaque, kOrdered, kVolatile };  // Ordered is acquire for a load and release for a store.

enum class Kind {
  kLoad,
  kStore,
  kSwap,
  kAdd,
  kExchange,  // Compares, and gives what it found.
  kWeakCas,   // Gives 1 or 0.
  kAcquireFence,
  kReleaseFence,
  kFullFence,
  kFreeze,
  kLock,
  kUnlock,
  kEndUnless,    // The thread ends unless the input is `value`.
  kRepeatUntil,  // It goes back to the input instruction until that gives `value`. Not for the checker.
};

inline constexpr int kNoInput = -1;

struct Instruction {
  bool reads() const { return kind == Kind::kLoad || is_update(); }
  bool writes() const { return kind == Kind::kStore || is_update(); }
  bool is_update() const { return kind >= Kind::kSwap && kind <= Kind::kWeakCas; }
  // For a store with an input: different inputs give different values.
  uint64_t value_given(uint64_t found) const { return found * 1'000'003 + value; }

  Kind kind;
  int location = 0;  // A variable, or else a monitor.
  Mode read_mode = Mode::kPlain, write_mode = Mode::kPlain;
  uint64_t value = 0;
  int input = kNoInput;  // The earlier instruction of the thread whose result it uses.
  uint64_t expected = 0;
  bool through_final = false;
};

struct SmallProgram {
  std::vector<std::vector<Instruction>> threads;
  int variables = 3;
  int reference_variable = -1;
};

// The result of each instruction that reads, kSkipped if it was not executed, and then each variable's final value.
using Outcome = std::vector<uint64_t>;
inline constexpr uint64_t kSkipped = ~uint64_t{0};

SmallProgram random_program(uint64_t seed);
std::string to_text(const SmallProgram& program);
std::string to_text(const Outcome& outcome);

// Every outcome that the axioms of docs/memory-model.md allow, by trying all executions.
std::set<Outcome> allowed_outcomes(const SmallProgram& program);

}  // namespace weft::small
