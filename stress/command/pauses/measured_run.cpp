#include "stress/command/pauses/measured_run.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "base/units.h"
#include "stress/command/child.h"
#include "stress/command/failure.h"
#include "stress/command/home.h"
#include "stress/command/pauses/inlet.h"
#include "stress/command/pauses/stop_signals.h"
#include "stress/pauses/analysis/quantities.h"
#include "stress/pauses/analysis/vm_output.h"
#include "stress/pauses/ticker.h"

namespace weft::command {
namespace {

// Waking for each write would take the program's processor from it far more often. But the load can fill its pipe, and
// a short program takes its threads' processor time with it.
int64_t nanos_until_next_read(const PausesPlan& plan, int64_t running_for) {
  if (plan.load) return 50 * kNanosPerMilli;
  return std::clamp(running_for / 8, 10 * kNanosPerMilli, 200 * kNanosPerMilli);
}

// The variables that start a program with the hiccup meter in it.
std::vector<std::string> hiccup_meter_variables(const Inlet& samples, int64_t period) {
  // By this name because LD_PRELOAD cannot hold a space or a colon.
  static const int library = open((home() / "lib/weft/libhiccup_meter.so").c_str(), O_RDONLY | O_CLOEXEC);
  if (library < 0) throw Failure("cannot open the hiccup meter in {}: {}", home().string(), std::strerror(errno));
  const char* preload = std::getenv("LD_PRELOAD");
  std::vector<std::string> words = {fmt::format("{}={}", pauses::kSamplesVariable, samples.path()),
                                    fmt::format("{}={}", pauses::kPeriodVariable, period),
                                    fmt::format("LD_PRELOAD={} {}", preload ? preload : "", path_for_child(library))};
  if (preload) words.push_back(fmt::format("{}={}", pauses::kPreloadVariable, preload));
  return words;
}

std::vector<std::string> java_command(const PausesPlan& plan, const VmChoice& vm, const std::string& recording_option,
                                      const Inlet& samples) {
  std::vector<std::string> words = {vm.java, recording_option};
  const auto append = [&](const std::vector<std::string>& more) {
    words.insert(words.end(), more.begin(), more.end());
  };
  if (!vm.collector.empty()) words.push_back(fmt::format("-XX:+Use{}GC", vm.collector));
  if (plan.load) append({fmt::format("-Xms{}", plan.load->heap), fmt::format("-Xmx{}", plan.load->heap)});
  append(plan.vm_options);
  append(plan.program);
  if (const std::optional<LoadSettings>& load = plan.load) {
    using std::to_string;
    append({"-cp", bundled_jar("load"), "weft.pauses.Load", samples.path(), to_string(load->live_set),
            to_string(load->allocation_rate), to_string(load->request_rate), to_string(load->threads),
            to_string(load->warm_up), to_string(load->duration)});
  }
  return words;
}

// Its use of resources, if it has ended. It stays to be waited for.
std::optional<rusage> usage_if_ended(pid_t child) {
  siginfo_t info{};
  rusage usage{};
  syscall(SYS_waitid, P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT, &usage);
  return info.si_pid == child ? std::optional(usage) : std::nullopt;
}

}  // namespace

std::string MeasuredRun::label() const {
  const std::string& collector = record.collector.empty() ? vm.collector : record.collector;
  return fmt::format("{}{}{}", vm.is_weft ? "Weft" : "HotSpot", collector.empty() ? "" : " ", collector);
}

double MeasuredRun::share_not_held_up() const {
  if (record.length() == 0) return 0;
  return 1 - static_cast<double>(record.utilisation.held_nanos()) / static_cast<double>(record.length());
}

double MeasuredRun::requests_per_second() const {
  return record.length() == 0 ? 0 : static_cast<double>(record.finished_in_time) / pauses::in_seconds(record.length());
}

std::string MeasuredRun::gap() const {
  if (record.collector.empty())
    return "the VM recorded nothing: it did not start, or an option turned its recording off";
  if (record.length() == 0) return "the load ended before its measured time began";
  if (record.lost_events > 0)
    return fmt::format("{} events were lost, as they were not read in time", record.lost_events);
  return "";
}

MeasuredRun measure_run(const PausesPlan& plan, const VmChoice& vm, FunctionRef<void(const MeasuredRun&)> on_progress) {
  MeasuredRun run{.vm = vm};
  pauses::RunRecord& record = run.record;
  const std::unique_ptr<pauses::VmOutput> output =
      vm.is_weft ? pauses::make_weft_recording() : pauses::make_hotspot_log();
  Inlet events, samples;
  std::optional<pauses::ExactSleeps> exact_sleeps;
  std::optional<CpuUse> cpu_at_start, cpu_at_end;
  if (plan.load) {
    exact_sleeps.emplace();
  } else {
    record.start = monotonic_nanos();
    cpu_at_start.emplace();
  }
  Child child(java_command(plan, vm, output->option(events.path()), samples), {},
              plan.load ? std::vector<std::string>() : hiccup_meter_variables(samples, plan.tick_nanos));
  CpuWatch cpu(child.pid());

  for (;;) {
    pass_on_stop_signal(child.pid());
    const std::optional<rusage> usage = usage_if_ended(child.pid());
    const int64_t now = monotonic_nanos();
    // In this order, so that the start of the measured time is known before any event after it is judged.
    events.fill();
    samples.fill();
    samples.take_samples([&](pauses::DelaySample sample) {
      if (sample.due != pauses::DelaySample::kStartMark) return record.add_delay(sample.due, sample.nanos);
      record.start = sample.nanos;
      record.end = sample.nanos + plan.load->duration;
    });
    events.take_lines([&](std::string_view line) { output->read_line(line, record); });

    if (!cpu_at_start && (usage || now >= record.start)) cpu_at_start = cpu.read();
    if (!cpu_at_end && (usage || now >= record.end)) cpu_at_end = cpu.read();
    if (usage) {
      run.status = child.wait();
      record.end = std::min(record.end, now);
      run.cpu = *cpu_at_end - *cpu_at_start;
      run.cpu.others = std::max<int64_t>(run.cpu.others, 0);
      run.peak_resident_bytes = usage->ru_maxrss * static_cast<int64_t>(kKiB);
      return run;
    }
    cpu.glance();
    on_progress(run);
    // Processor time is read as the measured time begins and ends.
    int64_t wake = now + nanos_until_next_read(plan, now - record.start);
    for (int64_t edge : {record.start, record.end}) wake = edge > now ? std::min(wake, edge) : wake;
    if (!usage_if_ended(child.pid())) usleep(std::max<int64_t>(0, wake - monotonic_nanos()) / 1000);
  }
}

pauses::Histogram measure_noise(int64_t nanos) {
  pauses::Histogram noise;
  pauses::Ticker ticker(kNanosPerMilli);
  while (noise.count() < nanos / kNanosPerMilli && stop_signal() == 0) noise.add(ticker.tick([] {}).nanos);
  return noise;
}

}  // namespace weft::command
