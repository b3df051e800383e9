// Finds that a loop has come back to a state, by Brent's method: each time that the number of its turns has doubled,
// the state is noted, and those of the next few turns are compared with it.
#pragma once

#include <bit>
#include <cstdint>

namespace weft::model {

class LoopWatch {
 public:
  // A power of two.
  explicit LoopWatch(uint64_t first_turn_noted) : first_turn_noted_(first_turn_noted) {}

  void restart() { turns_ = 0; }
  uint64_t turns() const { return turns_; }
  // Returns whether has_met() wants the state of this turn.
  bool count_turn() {
    ++turns_;
    return turns_ >= first_turn_noted_ && turns_ - std::bit_floor(turns_) < kLongestCycle;
  }
  bool is_noting() const { return std::has_single_bit(turns_); }

  bool has_met(uint64_t state) {
    if (is_noting()) noted_ = state;
    return !is_noting() && state == noted_;
  }

 private:
  static constexpr uint64_t kLongestCycle = 64;

  const uint64_t first_turn_noted_;
  uint64_t turns_ = 0, noted_ = 0;
};

}  // namespace weft::model
