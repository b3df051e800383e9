#include <fmt/format.h>

#include "runtime/races/reports.h"

namespace weft {
namespace {

std::string describe_racer(const ThreadName& thread) {
  if (thread.id == 0) return "a thread whose name is no longer known";
  return fmt::format("{}thread \"{}\" #{}", thread.is_virtual ? "virtual " : "", thread.name, thread.id);
}

std::string describe_held_locks(const AccessTrace& trace) {
  return trace.locks.empty() ? "no lock" : fmt::format("{}", fmt::join(trace.locks, ", "));
}

std::string describe_race_frames(std::span<const SourceLine* const> frames, std::string_view indent,
                                 bool is_cut_short) {
  std::string text;
  for (const SourceLine* frame : frames) {
    if (frame->is_hidden && !text.empty()) continue;
    std::string place = frame->file.empty() ? "Unknown Source" : frame->file;
    if (frame->line >= 0) place += fmt::format(":{}", frame->line);
    text += fmt::format("{}at {}({})\n", indent, frame->method, place);
  }
  return is_cut_short ? fmt::format("{}{}...\n", text, indent) : text;
}

std::string describe_racing_access(std::string_view what, const RacingAccess& access) {
  const AccessTrace& trace = access.trace;
  std::string text =
      fmt::format("  {} by {}{}:\n{}", what, describe_racer(access.thread),
                  access.is_exact ? ", holding " + describe_held_locks(trace) : "",
                  describe_race_frames(access.sure_frames(), "    ", access.is_exact && trace.is_cut_short));
  if (access.is_among_neighbours)
    text += "    The thread touched neighbouring elements too. That line may be one of theirs.\n";
  if (access.is_exact) return text;
  text += "    Its callers and locks were not recorded.";
  if (!trace.has_callers) return text + "\n";
  return fmt::format("{} Another visit to that line held {}, and came from:\n{}", text, describe_held_locks(trace),
                     describe_race_frames(trace.frames, "      ", trace.is_cut_short));
}

}  // namespace

std::string race_as_text(const DataRace& race) {
  return fmt::format("WARNING: data race on {}{}\n{}{}\n", race.variable,
                     race.index ? fmt::format(" at index {}", *race.index) : "",
                     describe_racing_access(race.later.is_write ? "Write" : "Read", race.later),
                     describe_racing_access(race.earlier.is_write ? "Earlier write" : "Earlier read", race.earlier));
}

}  // namespace weft
