// Minimum mutator utilisation (Cheng and Blelloch, 2001): for each length of window, the least share of any such window
// in which the program was not held up. Hold-ups that overlap count once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>

namespace weft::pauses {

// Exact, though it remembers only the last few seconds: a worst window can always be slid to end where a hold-up does,
// so each is measured as it ends.
class Utilisation {
 public:
  static constexpr std::array<int64_t, 13> kWindows = {
      1'000'000,   2'000'000,   5'000'000,     10'000'000,    20'000'000,    50'000'000,    100'000'000,
      200'000'000, 500'000'000, 1'000'000'000, 2'000'000'000, 5'000'000'000, 10'000'000'000};

  // Quickest in the order of their ends, from which none may be out by more than the longest window.
  void add(int64_t start, int64_t end);

  int64_t held_nanos() const { return spans_.empty() ? 0 : spans_.back().held_at_end; }
  // For kWindows[index].
  double minimum(size_t index) const {
    return 1 - static_cast<double>(most_held_[index]) / static_cast<double>(kWindows[index]);
  }
  size_t remembered_spans() const { return spans_.size(); }

 private:
  struct Span {
    int64_t start, end, held_at_end;
  };

  void append(int64_t start, int64_t end, int64_t held_before);
  int64_t held_at(int64_t time) const;

  std::deque<Span> spans_;  // Disjoint, and in order.
  std::array<int64_t, kWindows.size()> most_held_{};
};

}  // namespace weft::pauses
