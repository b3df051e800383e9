// Keeps pauses within the goal. Evacuations count their work in units of about a nanosecond; what a unit really costs,
// and how much work a byte of eden brings, are learnt from recent pauses.
#pragma once

#include "gc/g1/evacuation.h"
#include "gc/pacer.h"

namespace weft::g1 {

class PausePredictor {
 public:
  explicit PausePredictor(int64_t goal_nanos) : goal_nanos_(static_cast<double>(goal_nanos)) {}

  struct Nanos {
    int64_t trace, pause;
    int64_t period;  // From the end of the pause before to the end of this one.
  };
  // `allocated` is 0 if this pause came early.
  void record(const EvacuationResult& result, Nanos nanos, size_t allocated);

  // With `leaves_room`, half of the pause is kept for old regions.
  size_t eden_bytes(bool leaves_room) const;
  size_t survivor_bytes() const;
  // What a pause can do in all, and what that leaves for old regions.
  double total_work() const;
  double spare_work(size_t eden_bytes) const;

 private:
  const double goal_nanos_;
  double nanos_per_work_ = 1, fixed_nanos_ = 0;
  CautiousAverage work_per_eden_byte_{0.25};
  double work_per_copied_byte_ = 0.5, survivor_work_ = 0;
  double least_eden_bytes_ = 0;
};

}  // namespace weft::g1
