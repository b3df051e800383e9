// Lines of HotSpot's log such as these, each written when what it describes has ended:
//   [9268ns][gc,phases] GC(0)   Evacuate Collection Set: 4.71ms
//   [9270ns][gc       ] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 15M->12M(80M) 5.073ms
//   [9271ns][gc,phases] GC(1) y: Pause Mark End 0.006ms
//   [9272ns][safepoint] Safepoint "ZMarkEndYoung", ..., Reaching safepoint: 74672 ns, ..., Total: 87961 ns, ...
//   [9273ns][gc       ] Allocation Stall (main) 2.696ms
//   [9274ns][gc       ] GC(1) Minor Collection (Allocation Rate) 46M(57%)->42M(52%) 0.017s
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "base/units.h"
#include "stress/pauses/analysis/quantities.h"
#include "stress/pauses/analysis/vm_output.h"

namespace weft::pauses {
namespace {

constexpr size_t kMostPhases = 32, kLongestThreadName = 256;
constexpr auto kNowhere = std::string_view::npos;

// Removes and returns the text before `mark`, and removes that too. All of the text if there is no `mark`.
std::string_view take_until(std::string_view& text, std::string_view mark) {
  const size_t at = text.find(mark);
  const std::string_view taken = text.substr(0, at);
  text = at == kNowhere ? "" : text.substr(at + mark.size());
  return taken;
}

std::string_view take_last_word(std::string_view& text) {
  const size_t space = text.rfind(' ');
  const std::string_view word = text.substr(space + 1);
  text = text.substr(0, space == kNowhere ? 0 : space);
  return word;
}

int64_t number_between(std::string_view text, std::string_view before, std::string_view after) {
  take_until(text, before);
  return parse_number<int64_t>(take_until(text, after)).value_or(0);
}

class HotSpotLog final : public VmOutput {
 public:
  std::string option(std::string_view path) const override {
    return fmt::format("-Xlog:gc,gc+phases,safepoint:file={}:timenanos,tags:filecount=0", path);
  }

  void read_line(std::string_view line, RunRecord& record) override {
    if (!consume_prefix(line, "[")) return;
    const std::optional<int64_t> time = parse_number<int64_t>(take_until(line, "ns]["));
    if (!time) return;
    const bool is_phase = take_until(line, "] ").starts_with("gc,phases");
    if (consume_prefix(line, "Safepoint \"")) return read_safepoint(*time, line, record);
    if (consume_prefix(line, "Using ")) {
      if (record.collector.empty()) record.collector = line == "The Z Garbage Collector" ? "Z" : line;
      return;
    }
    const std::optional<int64_t> nanos = parse_duration(take_last_word(line));
    if (!nanos) return;
    if (consume_prefix(line, "GC(")) {
      take_until(line, ") ");
      read_collection_step(*time, *nanos, line, is_phase, record);
    } else if (const std::string_view cause = take_until(line, " ("); cause.ends_with(" Stall") && !line.empty()) {
      const std::string thread(line.substr(0, std::min(line.size() - 1, kLongestThreadName)));
      record.add_pause(
          {.kind = kStall, .start = *time - *nanos, .nanos = *nanos, .cause = std::string(cause), .thread = thread});
    }
  }

 private:
  void read_safepoint(int64_t time, std::string_view line, RunRecord& record) {
    Pause pause = std::exchange(next_, {});
    // Only a collection's phases are known to have run inside the safepoint.
    if (pause.cause.empty()) pause = {.cause = std::string(take_until(line, "\""))};
    pause.nanos = number_between(line, "Total: ", " ns");
    pause.start = time - pause.nanos;
    pause.add_safepoint_phases(number_between(line, "Reaching safepoint: ", " ns"),
                               number_between(line, "Leaving safepoint: ", " ns"));
    record.add_pause(std::move(pause));
  }

  void read_collection_step(int64_t time, int64_t nanos, std::string_view name, bool is_phase, RunRecord& record) {
    if (name.find("M->") != kNowhere || name.find(")->") != kNowhere) {
      std::string_view change = take_last_word(name);
      // ZGC repeats these for each generation.
      if (is_phase) return;
      const auto bytes = [](int64_t mebibytes) { return mebibytes * static_cast<int64_t>(kMiB); };
      const int64_t committed = bytes(number_between(change, "(", "M)"));
      record.add_occupancy(time - nanos, {bytes(number_between(change, "", "M")), committed});
      record.add_occupancy(time, {bytes(number_between(change, "->", "M")), committed});
    }
    const bool is_of_generation = name.size() > 1 && name[1] == ':';
    if (name.substr(is_of_generation ? 2 : 0).starts_with(is_of_generation ? " Pause " : "Pause ")) {
      next_.cause.append(next_.cause.empty() ? "" : ", ").append(name);
    } else if (is_phase && !is_of_generation && next_.phases.size() < kMostPhases) {
      while (consume_prefix(name, " ")) {
      }
      if (name.ends_with(':')) name.remove_suffix(1);
      next_.phases.push_back({std::string(name), nanos});
    }
  }

  Pause next_;  // The safepoint in progress.
};

}  // namespace

std::unique_ptr<VmOutput> make_hotspot_log() { return std::make_unique<HotSpotLog>(); }

}  // namespace weft::pauses
