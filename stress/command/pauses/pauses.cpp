#include "stress/command/pauses/pauses.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/log.h"
#include "stress/command/failure.h"
#include "stress/command/pauses/progress_line.h"
#include "stress/command/pauses/reports.h"
#include "stress/command/pauses/stop_signals.h"
#include "stress/pauses/analysis/histogram_log.h"
#include "stress/pauses/analysis/quantities.h"

namespace weft::command {
namespace {

constexpr int kOverBudget = 1;

// Opened before the runs, so that a bad name does not waste them. A later fault spoils no other report.
class ReportFile {
 public:
  explicit ReportFile(const std::string& path) : path_(path) {
    if (path.empty()) return;
    file_ = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    fault_ = is_wanted() ? 0 : errno;
    check();
  }
  ~ReportFile() {
    if (is_wanted()) close(file_);
  }
  ReportFile(const ReportFile&) = delete;

  bool is_wanted() const { return file_ >= 0; }
  void write(std::string_view text) {
    if (is_wanted() && fault_ == 0 && !write_fully(file_, text)) fault_ = errno;
  }
  void check() const {
    if (fault_ != 0) throw Failure("cannot write {}: {}", path_, std::strerror(fault_));
  }

 private:
  std::string path_;
  int file_ = -1, fault_ = 0;
};

// --hdr-log: an interval each second, written as the runs go.
class IntervalWriter {
 public:
  explicit IntervalWriter(ReportFile& file) : file_(file) { file_.write(log_.header()); }

  void write_noise(const pauses::Histogram& noise) {
    const int64_t now = monotonic_nanos();
    file_.write(log_.interval("noise", noise, std::exchange(last_, now), now));
  }

  void write_if_due(const MeasuredRun& run) {
    if (monotonic_nanos() - std::max(last_, run.record.start) >= kNanosPerSecond) write(run);
  }

  void write(const MeasuredRun& run) {
    if (!file_.is_wanted()) return;
    std::string name = run.label();
    for (char& letter : name) letter = std::isalnum(letter) ? static_cast<char>(std::tolower(letter)) : '-';
    const int64_t now = monotonic_nanos(), from = std::max(std::exchange(last_, now), run.record.start);
    const auto write_series = [&](std::string_view series, const pauses::Histogram& values) {
      file_.write(log_.interval(fmt::format("{}.{}", name, series), values, from, now));
    };
    write_series("delays", run.record.delays);
    write_series("pauses", run.record.pauses);
    for (int kind = 0; kind < pauses::kKindCount; kind++)
      write_series(pauses::kKindNames[kind], run.record.pauses_by_kind[kind]);
  }

 private:
  ReportFile& file_;
  pauses::HistogramLog log_;
  int64_t last_ = monotonic_nanos();
};

Measurements measure_all(const PausesPlan& plan, ReportFile& hdr_log) {
  Measurements measurements{.plan = plan};
  ProgressLine progress;
  IntervalWriter intervals(hdr_log);
  if (plan.noise_nanos > 0) progress.show("measuring the machine's noise");
  measurements.noise = measure_noise(plan.noise_nanos);
  intervals.write_noise(measurements.noise);
  for (const VmChoice& vm : plan.vms) {
    if (stop_signal() != 0) break;
    progress.show(fmt::format("starting {}", MeasuredRun{.vm = vm}.label()));
    measurements.runs.push_back(measure_run(plan, vm, [&](const MeasuredRun& run) {
      progress.update(plan, run);
      intervals.write_if_due(run);
    }));
    intervals.write(measurements.runs.back());
  }
  return measurements;
}

// Each kind has to keep to it, or thousands of handshakes of a microsecond would hide a long safepoint.
bool keeps_to_budget(const MeasuredRun& run, int64_t budget) {
  bool keeps = true;
  for (int kind = 0; kind < pauses::kKindCount; kind++) {
    const int64_t nanos = run.record.pauses_by_kind[kind].quantile(0.999);
    if (nanos <= budget) continue;
    fmt::print(stderr, "weft: {}: p99.9 of the {}s is {} ms, over the budget of {:g} ms\n", run.label(),
               pauses::kKindNames[kind], pauses::format_millis(nanos), pauses::in_millis(budget));
    keeps = false;
  }
  return keeps;
}

// Says what went wrong, and returns the exit status.
int judge_runs(const Measurements& measurements) {
  int failure = 0, verdict = 0;
  for (const MeasuredRun& run : measurements.runs) {
    if (run.status != 0) fmt::print(stderr, "weft: {}: the program ended with status {}\n", run.label(), run.status);
    if (failure == 0) failure = run.status;
    if (!run.gap().empty()) fmt::print(stderr, "weft: {}: {}\n", run.label(), run.gap());
    if (!measurements.plan.budget || !run.vm.is_weft) continue;
    if (!keeps_to_budget(run, *measurements.plan.budget)) verdict = kOverBudget;
    if (verdict == 0 && !run.gap().empty()) verdict = kUnusable;
  }
  return stop_signal() != 0 ? 128 + stop_signal() : failure != 0 ? failure : verdict;
}

}  // namespace

int run_pauses(const PausesOptions& options) {
  const PausesPlan plan(options);
  ReportFile html(options.html), json(options.json), hdr_log(options.hdr_log);
  catch_stop_signals();
  const Measurements measurements = measure_all(plan, hdr_log);

  // The files come first, as Ctrl-C may have ended whatever reads standard output.
  if (html.is_wanted() || json.is_wanted()) {
    const std::string report = json_report(measurements);
    json.write(report);
    if (html.is_wanted()) html.write(html_report(report));
  }
  write_fully(STDOUT_FILENO, terminal_report(measurements));
  const int status = judge_runs(measurements);
  for (const ReportFile* file : {&html, &json, &hdr_log}) file->check();
  return status;
}

}  // namespace weft::command
