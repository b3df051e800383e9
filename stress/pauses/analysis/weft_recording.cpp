// The lines of runtime/recording/pause_recording.cpp.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "stress/pauses/analysis/vm_output.h"

namespace weft::pauses {
namespace {

class WeftRecording final : public VmOutput {
 public:
  std::string option(std::string_view path) const override { return fmt::format("-XX:RecordPauses={}", path); }

  void read_line(std::string_view line, RunRecord& record) override {
    const std::vector<std::string_view> fields = split_text(line, '\t');
    const auto text = [&](size_t index) { return std::string(index < fields.size() ? fields[index] : ""); };
    const auto number = [&](size_t index) {
      return index < fields.size() ? parse_number<int64_t>(fields[index]).value_or(0) : 0;
    };
    const std::string_view word = fields[0];
    if (const auto kind = std::find(kKindNames.begin(), kKindNames.end(), word); kind != kKindNames.end()) {
      Pause pause = std::exchange(next_, {});
      pause.kind = static_cast<PauseKind>(kind - kKindNames.begin());
      pause.start = number(1);
      pause.nanos = number(2);
      pause.cause = text(4);
      if (pause.kind == kSafepoint)
        pause.add_safepoint_phases(number(5), number(6));
      else
        pause.thread = text(5);
      record.add_pause(std::move(pause), number(3));
    } else if (word == "phase") {
      next_.phases.push_back({text(2), number(1)});
    } else if (word == "late") {
      next_.late = {text(2), number(1), {}};
      for (size_t i = 3; i < fields.size(); i++) next_.late->frames.push_back(text(i));
    } else if (word == "heap") {
      record.add_occupancy(number(1), {number(2), number(3)});
    } else if (word == "regions") {
      record.add_region_map(number(1), {number(2), text(3)});
    } else if (word == "collector") {
      record.collector = text(1);
    } else if (word == "lost") {
      record.lost_events += number(1);
    }
  }

 private:
  Pause next_;  // A safepoint's details come just before it.
};

}  // namespace

std::unique_ptr<VmOutput> make_weft_recording() { return std::make_unique<WeftRecording>(); }

}  // namespace weft::pauses
