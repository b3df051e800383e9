#include "stress/command/explore/shrinking.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"

namespace weft::command {
namespace {

constexpr int64_t kShrinkingNanos = 5 * kNanosPerSecond;

std::string without_choices(const std::string& schedule, size_t first, size_t count) {
  std::vector<std::string_view> choices = split_text(schedule, ',');
  choices.erase(choices.begin() + first, choices.begin() + std::min(first + count, choices.size()));
  return choices.empty() ? "none" : fmt::format("{}", fmt::join(choices, ","));
}

}  // namespace

size_t count_choices(const std::string& schedule) {
  return schedule == "none" ? 0 : std::ranges::count(schedule, ',') + 1;
}

// Long stretches go first. Short ones are tried at every place, as a switch away and the switch back only go together.
ExploredRun shrink(ExploredVm& vm, ExploredRun failed) {
  constexpr size_t kShortStretch = 4;
  const int64_t deadline = monotonic_nanos() + kShrinkingNanos;
  for (size_t before = SIZE_MAX; count_choices(failed.schedule) < before;) {
    before = count_choices(failed.schedule);
    for (size_t stretch = before; stretch > 0; stretch = stretch > kShortStretch ? (stretch + 1) / 2 : stretch - 1) {
      for (size_t first = 0; first < count_choices(failed.schedule);) {
        if (vm.has_ended() || monotonic_nanos() > deadline) return failed;
        vm.ask_for_schedule(without_choices(failed.schedule, first, stretch));
        // A run reports only the choices that it got to make, so this is always shorter.
        if (const ExploredRun& run = vm.await(deadline - monotonic_nanos());
            run.verdict == failed.verdict && !run.schedule.empty())
          failed = run;
        else
          first += stretch > kShortStretch ? stretch : 1;
      }
    }
  }
  return failed;
}

}  // namespace weft::command
