#include "stress/command/pauses/progress_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
#include "base/log.h"
#include "stress/pauses/analysis/quantities.h"

namespace weft::command {

ProgressLine::ProgressLine() : is_terminal_(isatty(STDERR_FILENO)) {}

ProgressLine::~ProgressLine() {
  if (is_terminal_) show("");
}

void ProgressLine::show(std::string_view text) {
  // The cursor goes back, so that whatever the program prints starts at the margin.
  write_fully(STDERR_FILENO, is_terminal_ ? fmt::format("\x1b[K{}\r", text) : fmt::format("weft: {}\n", text));
  next_update_ = monotonic_nanos() + (is_terminal_ ? kNanosPerSecond / 4 : 10 * kNanosPerSecond);
}

void ProgressLine::update(const PausesPlan& plan, const MeasuredRun& run) {
  const int64_t now = monotonic_nanos();
  if (now < next_update_) return;
  const pauses::RunRecord& record = run.record;
  if (now < record.start)
    return show(fmt::format("{}: {}", run.label(), record.start == record.kNever ? "filling the heap" : "warming up"));
  show(fmt::format("{}: {:.0f}{} s, {} pauses, longest {} ms, worst delay {} ms", run.label(),
                   pauses::in_seconds(std::min(now, record.end) - record.start),
                   plan.load ? fmt::format(" of {:g}", pauses::in_seconds(plan.load->duration)) : "",
                   record.pauses.count(), pauses::format_millis(record.pauses.max()),
                   pauses::format_millis(record.delays.max())));
}

}  // namespace weft::command
