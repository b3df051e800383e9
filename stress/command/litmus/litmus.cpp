#include "stress/command/litmus/litmus.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string_view>

#include "stress/command/failure.h"
#include "stress/command/litmus/formats.h"
#include "stress/command/litmus/runner.h"
#include "stress/command/scratch_folder.h"

namespace weft::command {
namespace litmus {
namespace {

// One line that each call overwrites, if standard error is a terminal.
void show_progress(std::string_view text) {
  constexpr std::string_view kClearLine = "\r\x1b[K", kNoWrap = "\x1b[?7l", kWrap = "\x1b[?7h";
  if (isatty(STDERR_FILENO)) fmt::print(stderr, "{}{}{}{}", kClearLine, kNoWrap, printable(text), kWrap);
}

void run_all(Runner& runner, Report& report, const LitmusOptions& options) {
  size_t number = 0, failed = 0;
  for (Test& test : report.tests) {
    const std::string count =
        fmt::format("[{}/{}{}]", ++number, report.tests.size(), failed > 0 ? fmt::format(", {} failed", failed) : "");
    if (options.mode != "model") {
      show_progress(fmt::format("{} Racing {}", count, test.name));
      runner.race(test);
    }
    if (options.mode != "hardware") {
      show_progress(fmt::format("{} Searching {}", count, test.name));
      runner.search(test);
    }
    show_progress("");
    if (!test.failures().empty()) failed++;
    if (!options.json) {
      fmt::print("{}\n", describe(test, options.explain));
      std::fflush(stdout);
    }
  }
}

int run_and_report(const LitmusOptions& options) {
  std::ofstream junit;
  const auto check_junit = [&] {
    if (!junit) throw Failure("cannot write {}: {}", options.junit, std::strerror(errno));
  };
  if (!options.junit.empty()) junit.open(options.junit);
  check_junit();

  const ScratchFolder scratch;
  Runner runner(options, scratch.path());
  show_progress("Looking for tests");
  Report report = runner.find_tests();
  show_progress("");
  for (const Problem& problem : report.problems) fmt::print(stderr, "{}", describe(problem));

  if (options.list) {
    for (const Test& test : report.tests) fmt::print("{}\n", printable(test.name));
  } else {
    run_all(runner, report, options);
  }
  if (options.json) fmt::print("{}", to_json(report));
  if (!options.json && !options.list && report.problems.empty()) fmt::print("{}", summarize(report));
  if (junit.is_open()) junit << to_junit(report) << std::flush;
  check_junit();
  if (!report.problems.empty()) return kUnusable;
  return report.failed_tests() > 0 ? 1 : 0;
}

}  // namespace
}  // namespace litmus

int run_litmus(const LitmusOptions& options) { return litmus::run_and_report(options); }

}  // namespace weft::command
