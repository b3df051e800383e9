#include "stress/command/explore/explore.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <unordered_set>

#include "base/clock.h"
#include "base/machine.h"
#include "base/text.h"
#include "stress/command/explore/shrinking.h"
#include "stress/command/failure.h"
#include "stress/command/home.h"
#include "stress/pauses/analysis/quantities.h"

namespace weft::command {
namespace {

constexpr int64_t kDefaultExploringNanos = 10 * kNanosPerSecond;
constexpr size_t kLongestScheduleOption = 2000, kMostSchedulesCounted = 10'000'000;

int64_t checked_time(std::string_view option, const std::string& text) {
  std::optional<int64_t> nanos = pauses::parse_duration(text);
  if (!nanos) nanos = pauses::parse_duration(text + "s");
  if (!nanos || *nanos == 0) throw Failure("{} needs a time such as 500ms, 10s or 2h, not '{}'", option, text);
  return *nanos;
}

struct SeedPlan {
  explicit SeedPlan(const ExploreOptions& options) {
    if (!options.seeds.empty()) {
      std::string_view text = options.seeds;
      size_t dots = std::min(text.find(".."), text.size());
      first = parse_number<int64_t>(text.substr(0, dots)).value_or(-1);
      last = parse_number<int64_t>(text.substr(std::min(dots + 2, text.size()))).value_or(-1);
      if (first < 0 || last < first) throw Failure("--seeds needs a range such as 1..1000, not '{}'", text);
    }
    if (options.runs > 0 && options.runs - 1 < last - first) last = first + (options.runs - 1);
    if (!options.time.empty())
      nanos = checked_time("--time", options.time);
    else if (options.runs == 0 && options.seeds.empty())
      nanos = kDefaultExploringNanos;
  }

  int64_t first = 1, last = INT64_MAX, nanos = INT64_MAX;
};

struct Coverage {
  void add(const ExploredRun& run) {
    ++runs;
    if (schedules.size() < kMostSchedulesCounted) schedules.insert(run.fingerprint);
    most_threads = std::max(most_threads, run.threads);
    most_steps = std::max(most_steps, run.steps);
    runs_with_stale_loads += run.stale_loads != 0;
  }

  uint64_t runs = 0, most_threads = 0, most_steps = 0, runs_with_stale_loads = 0;
  std::unordered_set<uint64_t> schedules;
};

std::string quoted_for_shell(const std::string& word) {
  constexpr std::string_view kSafe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
  if (!word.empty() && word.find_first_not_of(kSafe) == std::string::npos) return word;
  std::string quoted = "'";
  for (char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string replay_command(const ExploredProgram& program, const std::string& options) {
  std::string command = fmt::format("{} {}", quoted_for_shell(java_launcher()), options);
  for (const std::string& word : program.arguments) command += " " + quoted_for_shell(word);
  return command;
}

void print_outside_input(const ExploredProgram& program) {
  if (program.outside_input.empty()) return;
  fmt::print("\nNo seed controls this input, so a replay is exact only while it stays the same:\n");
  for (const auto& [subject, text] : program.outside_input) fmt::print("  {}\n", text);
}

// What is printed comes from fresh processes, which shows that the commands work.
void explain_failure(ExploredProgram& program, ExploredVm& finder) {
  const ExploredRun failed = finder.last_run();
  const std::string by_seed = fmt::format("-XX:ReplaySeed={}", finder.last_seed());
  std::string by_schedule;
  if (failed.verdict == ExploredRun::kTimedOut) {
    fmt::print(
        "The run took longer than --timeout. It may only be slow, or block in native code, which stops every "
        "thread.\n");
  } else {
    const ExploredRun shrunk = failed.schedule.empty() ? failed : shrink(finder, failed);
    ExploredVm replay(program, {by_seed, "-XX:+PrintSchedule"});
    const bool repeats =
        replay.await().verdict == failed.verdict && replay.last_run().fingerprint == failed.fingerprint;
    std::string output = replay.output();
    if (!shrunk.schedule.empty() && shrunk.schedule.size() <= kLongestScheduleOption && failed.threads > 1) {
      ExploredVm simpler(program, {"-XX:ReplaySchedule=" + shrunk.schedule, "-XX:+PrintSchedule"});
      if (simpler.await().verdict == failed.verdict) {
        by_schedule = "-XX:ReplaySchedule=" + shrunk.schedule;
        output = simpler.output();
        fmt::print("Unusual choices: {}, shrunk to {}. With those the program prints:\n",
                   count_choices(failed.schedule), count_choices(shrunk.schedule));
      }
    }
    fmt::print("\n{}", output);
    if (!repeats) {
      fmt::print("\nIn a fresh process the seed gave another execution ({}).\n", replay.last_run().verdict);
      fmt::print("Runs share files and ports. If that may be why this one failed, explore with --jobs 1.\n");
    }
  }
  print_outside_input(program);
  fmt::print("\nReplay the seed:\n  {}\n", replay_command(program, by_seed));
  if (!by_schedule.empty())
    fmt::print("Replay the shrunk schedule:\n  {}\n", replay_command(program, by_schedule + " -XX:+PrintSchedule"));
}

[[noreturn]] void explain_false_start(ExploredProgram& program) {
  ExploredVm vm(program, {"-XX:ReplaySeed=0"});
  vm.await();
  fmt::print(stderr, "{}", vm.output());
  throw Failure("the program did not start");
}

}  // namespace

int run_explore(const ExploreOptions& options) {
  const SeedPlan plan(options);
  for (const std::string& word : options.program) {
    if (word.starts_with("-XX:ReplaySeed") || word.starts_with("-XX:ReplaySchedule"))
      throw Failure("{} is for java alone; --seeds chooses the seeds to explore", word);
  }
  ExploredProgram program{options.program, checked_time("--timeout", options.timeout), {}};
  const int64_t start = monotonic_nanos();
  auto seconds = [&] { return pauses::in_seconds(monotonic_nanos() - start); };

  int64_t last_asked = plan.first - 1;
  std::vector<std::unique_ptr<ExploredVm>> vms;
  for (int jobs = options.jobs > 0 ? options.jobs : available_processors(); jobs > 0 && last_asked < plan.last; --jobs)
    vms.emplace_back(std::make_unique<ExploredVm>(program))->ask_for_seed(++last_asked);

  Coverage coverage;
  while (std::ranges::any_of(vms, &ExploredVm::is_busy)) {
    ExploredVm& vm = ExploredVm::await_any(vms);
    const ExploredRun& run = vm.last_run();
    coverage.add(run);
    if (run.verdict == ExploredRun::kNotStarted) explain_false_start(program);
    if (run.verdict != ExploredRun::kPassed) {
      fmt::print("FAILED with seed {}, in run {} after {:.1f} s: {}\n", vm.last_seed(), coverage.runs, seconds(),
                 run.verdict);
      std::fflush(stdout);
      std::erase_if(vms, [&](const auto& other) { return other.get() != &vm; });
      explain_failure(program, vm);
      return 1;
    }
    if (vm.has_ended()) {
      fmt::print("No failure. The program starts no thread, so it has only one execution.\n");
      print_outside_input(program);
      return 0;
    }
    if (last_asked < plan.last && monotonic_nanos() - start < plan.nanos) vm.ask_for_seed(++last_asked);
  }
  fmt::print("No failure in {} runs, seeds {}..{}, in {:.1f} s ({:.0f} a second).\n", coverage.runs, plan.first,
             last_asked, seconds(), static_cast<double>(coverage.runs) / seconds());
  fmt::print("They had {}{} different schedules, of up to {} threads and {} steps; {} had stale loads.\n",
             coverage.schedules.size() == kMostSchedulesCounted ? "at least " : "", coverage.schedules.size(),
             coverage.most_threads, coverage.most_steps, coverage.runs_with_stale_loads);
  print_outside_input(program);
  return 0;
}

}  // namespace weft::command
