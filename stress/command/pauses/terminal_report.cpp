#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "base/units.h"
#include "stress/command/pauses/reports.h"
#include "stress/pauses/analysis/quantities.h"

namespace weft::command {
namespace {

using pauses::format_millis;
using pauses::in_seconds;

constexpr size_t kWorstPrinted = 3, kCausesPrinted = 5;
// Some thread is always the last. It is worth naming if it was this late, or this much of the pause.
constexpr int64_t kNotablyLateNanos = kNanosPerMilli, kNotablyLateFraction = 4;
constexpr std::array<std::string_view, pauses::kKindCount> kKindHeadings = {"Safepoints", "Handshakes",
                                                                            "Allocation stalls", "Assists"};

// The program's text, with nothing in it that a terminal would obey.
std::string inert(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

class TerminalReport {
 public:
  explicit TerminalReport(const Measurements& measurements) : runs_(measurements.runs) {
    print("\n{}\n\n", inert(measurements.plan.subject()));
    print_distributions(measurements);
    print_costs(measurements.plan);
    for (const MeasuredRun& run : runs_) print_causes(run);
  }

  std::string text;

 private:
  template <typename... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text), format, std::forward<Values>(values)...);
  }

  void print_distribution(std::string_view heading, std::string_view label, const pauses::Histogram& values) {
    print("{:<21}{:<18}{:>9}", heading, label, values.count());
    for (double share : {0.5, 0.99, 0.999, 1.0})
      print("{:>9}", values.count() > 0 ? format_millis(values.quantile(share)) : "-");
    print("\n");
  }

  void print_distributions(const Measurements& measurements) {
    print("{:<39}{:>9}{:>9}{:>9}{:>9}{:>9}\n", "Milliseconds", "count", "p50", "p99", "p99.9", "max");
    std::string_view heading = delay_name(measurements.plan);
    for (const MeasuredRun& run : runs_) print_distribution(std::exchange(heading, ""), run.label(), run.record.delays);
    if (measurements.noise.count() > 0) print_distribution("Machine's noise", "no VM", measurements.noise);
    heading = "Pauses";
    for (const MeasuredRun& run : runs_) print_distribution(std::exchange(heading, ""), run.label(), run.record.pauses);
    for (int kind = 0; kind < pauses::kKindCount; kind++) {
      std::string kind_heading = fmt::format("  {}", kKindHeadings[kind]);
      for (const MeasuredRun& run : runs_) {
        const pauses::Histogram& values = run.record.pauses_by_kind[kind];
        if (values.count() > 0) print_distribution(std::exchange(kind_heading, ""), run.label(), values);
      }
    }
  }

  void print_cost(std::string_view heading, FunctionRef<std::string(const MeasuredRun&)> cell) {
    print("{:<26}", heading);
    for (const MeasuredRun& run : runs_) print("{:>{}}", cell(run), std::max<size_t>(run.label().size(), 10) + 3);
    print("\n");
  }

  void print_costs(const PausesPlan& plan) {
    const auto seconds = [](int64_t nanos) { return fmt::format("{:.2f} s", in_seconds(nanos)); };
    print("\n");
    print_cost("", [](auto& run) { return run.label(); });
    print_cost("Measured time", [&](auto& run) { return seconds(run.record.length()); });
    if (plan.load)
      print_cost("Throughput, requests/s", [](auto& run) { return fmt::format("{:.0f}", run.requests_per_second()); });
    print_cost("Throughput, not held up", [](auto& run) {
      return run.record.length() > 0 ? fmt::format("{:.2f}%", 100 * run.share_not_held_up()) : "-";
    });
    print_cost("Collector CPU", [&](auto& run) { return seconds(run.collector_cpu_nanos()); });
    print_cost("Process CPU", [&](auto& run) { return seconds(run.cpu.process); });
    print_cost("Other processes' CPU", [&](auto& run) { return seconds(run.cpu.others); });
    print_cost("Peak RSS", [](auto& run) { return fmt::format("{} MiB", run.peak_resident_bytes / kMiB); });
  }

  void print_pause(const pauses::Pause& pause) {
    print("{:>9} ms at {:.3f} s: {}", format_millis(pause.nanos), in_seconds(pause.start), inert(pause.cause));
    print(" [{}{}]\n", pauses::kKindNames[pause.kind],
          pause.thread.empty() ? "" : fmt::format(" of {:?}", pause.thread));
    for (const pauses::Phase& phase : pause.phases) {
      if (phase.nanos >= pause.nanos / 100) print("{:>19} ms {}\n", format_millis(phase.nanos), inert(phase.name));
    }
    if (!pause.late || pause.late->nanos < std::min(kNotablyLateNanos, pause.nanos / kNotablyLateFraction)) return;
    print("{:13}{:?} was {} ms late\n", "", pause.late->name, format_millis(pause.late->nanos));
    for (const std::string& frame : pause.late->frames) print("{:15}at {}\n", "", inert(frame));
  }

  void print_causes(const MeasuredRun& run) {
    if (run.record.worst.empty()) return;
    std::vector<std::pair<std::string, pauses::CauseTotals>> causes(run.record.causes.begin(), run.record.causes.end());
    std::ranges::sort(causes, [](auto& a, auto& b) { return a.second.nanos > b.second.nanos; });
    causes.resize(std::min(causes.size(), kCausesPrinted));
    print("\n{}: what held it up\n", run.label());
    for (const auto& [cause, totals] : causes)
      print("{:>9} ms in {} x {}\n", format_millis(totals.nanos), totals.count, inert(cause));
    print("{}: the worst pauses\n", run.label());
    for (size_t i = 0; i < std::min(run.record.worst.size(), kWorstPrinted); i++) print_pause(run.record.worst[i]);
  }

  const std::vector<MeasuredRun>& runs_;
};

}  // namespace

std::string terminal_report(const Measurements& measurements) { return TerminalReport(measurements).text; }

}  // namespace weft::command
