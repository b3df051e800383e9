#include "gc/g1/pause_predictor.h"

#include <numeric>

namespace weft::g1 {
namespace {

// Predictions err both ways, and the goal is meant for nearly every pause.
constexpr double kAimedShareOfGoal = 0.7;
// Roots, and waking the workers.
constexpr double kWorkOfAnyTrace = 100'000;
// If the part of a pause that copies nothing takes more of the time than this, a smaller eden would not shorten pauses
// so much as multiply them.
constexpr double kMostOverhead = 1.0 / 3;

// One pause that lost its processor says little about the next.
void follow_steadily(double& average, double sample, double slack) {
  average += (std::min(sample, 2 * average + slack) - average) / 4;
}

}  // namespace

void PausePredictor::record(const EvacuationResult& result, Nanos nanos, size_t allocated) {
  const EvacuationWork& work = result.work;
  auto copying = static_cast<double>(work.eden + work.survivors + work.old);
  auto cards = static_cast<double>(work.cards);
  double total = copying + cards + static_cast<double>(work.old_slots) + kWorkOfAnyTrace;
  follow_steadily(nanos_per_work_, static_cast<double>(nanos.trace) / total, 0);
  follow_steadily(fixed_nanos_, static_cast<double>(nanos.pause - nanos.trace), 100'000);

  auto sum = [](const AgeTable& table) { return std::accumulate(table.begin(), table.end(), 0.0); };
  if (double copied = sum(result.kept_young) + sum(result.promoted); copied > 0) {
    work_per_copied_byte_ = static_cast<double>(work.eden + work.survivors) / copied;
  }
  survivor_work_ = sum(result.kept_young) * work_per_copied_byte_;
  if (allocated == 0) return;
  work_per_eden_byte_.add((static_cast<double>(work.eden) + cards) / static_cast<double>(allocated));
  double overhead = (fixed_nanos_ + cards * nanos_per_work_) / static_cast<double>(std::max<int64_t>(nanos.period, 1));
  least_eden_bytes_ = static_cast<double>(allocated) * std::min(1.5, overhead / kMostOverhead);
}

double PausePredictor::total_work() const {
  double aim = goal_nanos_ * kAimedShareOfGoal;
  return std::max(aim - fixed_nanos_, aim / 4) / nanos_per_work_;
}

size_t PausePredictor::eden_bytes(bool leaves_room) const {
  constexpr double kMostBytes = 1e12;
  double work = std::max(total_work() - kWorkOfAnyTrace - survivor_work_, total_work() / 4) / (leaves_room ? 2 : 1);
  return static_cast<size_t>(
      std::max(least_eden_bytes_, work / std::max(work_per_eden_byte_.value(), work / kMostBytes)));
}

size_t PausePredictor::survivor_bytes() const { return static_cast<size_t>(total_work() / 2 / work_per_copied_byte_); }

double PausePredictor::spare_work(size_t eden_bytes) const {
  return total_work() - kWorkOfAnyTrace - survivor_work_ -
         static_cast<double>(eden_bytes) * work_per_eden_byte_.value();
}

}  // namespace weft::g1
