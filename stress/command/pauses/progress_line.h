#pragma once

#include <cstdint>
#include <string_view>

#include "stress/command/pauses/measured_run.h"

namespace weft::command {

// On standard error: a line that is redrawn on a terminal, and elsewhere a new one now and then.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;

  void show(std::string_view text);
  // Unless it was shown a moment ago.
  void update(const PausesPlan& plan, const MeasuredRun& run);

 private:
  const bool is_terminal_;
  int64_t next_update_ = 0;
};

}  // namespace weft::command
