// The command line of `weft`. CLI11 is slow to compile, so this is the only file that includes it: a subcommand's own
// header declares a struct of options and a function that takes it.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <memory>
#include <span>

#include "runtime/launcher/bound_home.h"
#include "stress/command/explore/explore.h"
#include "stress/command/failure.h"
#include "stress/command/litmus/litmus.h"
#include "stress/command/pauses/pauses.h"

namespace weft::command {
namespace {

// Takes them as they are, since CLI11 reads "[a,b]" as a list. False if there are none.
bool take_java_arguments(std::span<char*> words, std::vector<std::string>& program) {
  const auto dashes = std::find(words.begin(), words.end(), std::string_view("--"));
  if (dashes == words.end() && !program.empty()) throw Failure("the arguments for java go after --");
  if (dashes == words.end()) return false;
  program.assign(dashes + 1, words.end());
  if (program.empty()) throw Failure("there are no arguments for java after --");
  return true;
}

void add_explore(CLI::App& app, int& status, std::span<char*> words) {
  const auto options = std::make_shared<ExploreOptions>();
  CLI::App& explore = *app.add_subcommand("explore", "Run a program under seeded schedules until one fails");
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return explore.add_option(name, value, help)->type_name(type);
  };
  add("arguments", options->program, "", "After --, the arguments for java");
  add("--runs", options->runs, "N", "Stop after this many runs")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  add("--time", options->time, "TIME", "Start no run after this; 10s if there is no other limit");
  add("--seeds", options->seeds, "A..B", "Try these seeds, both included; by default from 1 on");
  add("--timeout", options->timeout, "TIME", "Real time after which one run counts as hung")->capture_default_str();
  add("-j,--jobs", options->jobs, "N", "Runs at a time; by default one for each processor")->check(CLI::Range(1, 1024));
  explore.footer(
      "Exit status: 0 if no run fails; 1 if one does; 2 for a bad option, or if the program does not start.");
  explore.callback([=, &status] {
    if (!take_java_arguments(words, options->program)) throw Failure("give the arguments for java after --");
    status = run_explore(*options);
  });
}

void add_litmus(CLI::App& app, int& status) {
  const auto options = std::make_shared<LitmusOptions>();
  const auto seconds = CLI::Range(0.001, 1e6).description("");
  CLI::App& litmus = *app.add_subcommand("litmus", "Find the outcomes of tests written with jcstress's annotations");
  litmus.add_option("inputs", options->inputs, "Java files, folders and jars; by default the bundled catalogue")
      ->type_name("PATH");
  litmus.add_option("-t,--tests", options->tests, "Run only the tests in whose name this is found")->type_name("REGEX");
  litmus.add_option("-m,--mode", options->mode, "Race on real processors, search the memory model, or do both")
      ->check(CLI::IsMember({"hardware", "model", "both"}))
      ->capture_default_str();
  const auto add_seconds = [&](const char* name, double& value, const char* help) {
    litmus.add_option(name, value, help)->type_name("SECONDS")->check(seconds)->capture_default_str();
  };
  add_seconds("--time", options->time, "How long to race each test");
  add_seconds("--budget", options->budget, "The longest search for each test");
  add_seconds("--timeout", options->timeout, "How long to wait for an actor before it counts as hung");
  litmus.add_option("--class-path", options->class_path, "Libraries that the tests use, as for java")
      ->type_name("PATH");
  litmus.add_option("-J", options->vm_options, "An option for the VMs that run the tests, as in -J-XX:+UseZGC")
      ->type_name("OPTION")
      ->allow_extra_args(false);
  litmus.add_flag("--explain", options->explain, "Print executions for interesting outcomes, not only forbidden ones");
  CLI::Option* json = litmus.add_flag("--json", options->json, "Print JSON in place of the tables");
  CLI::Option* junit = litmus.add_option("--junit", options->junit, "Also write JUnit XML")->type_name("FILE");
  litmus.add_flag("-l,--list", options->list, "Only print the tests' names")->excludes(json, junit);
  litmus.footer(
      "Exit status: 0 if all pass; 1 for a forbidden or undeclared outcome, an exception or a hang;\n"
      "2 if a test does not compile or is malformed.");
  litmus.callback([options, &status] { status = run_litmus(*options); });
}

void add_pauses(CLI::App& app, int& status, std::span<char*> words) {
  const auto options = std::make_shared<PausesOptions>();
  CLI::App& pauses = *app.add_subcommand("pauses", "Measure how long a program is held up, and by what");
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return pauses.add_option(name, value, help)->type_name(type);
  };
  add("arguments", options->program, "", "After --, the arguments for java; without any, the bundled load runs");
  add("--collector", options->collectors, "LIST", "Run once with each of g1, z, parallel and serial that is listed")
      ->delimiter(',')
      ->allow_extra_args(false);
  add("--against", options->against, "JDK", "Run the same on the HotSpot of this JDK");
  add("-J", options->vm_options, "OPTION", "An option for every VM, as in -J-Xss2m")->allow_extra_args(false);
  const auto budget = std::make_shared<std::string>();
  add("--fail-over", *budget, "TIME", "Exit with 1 if p99.9 of any kind of Weft's pauses is over this");
  add("--noise", options->noise, "TIME", "How long to measure the machine's own noise first")->capture_default_str();
  add("--tick", options->tick, "TIME", "The period of the hiccup meter in a program")->capture_default_str();
  add("--html", options->html, "FILE", "Also write a page of charts");
  add("--json", options->json, "FILE", "Also write the figures as JSON");
  add("--hdr-log", options->hdr_log, "FILE", "Also write an HdrHistogram interval log");
  const std::vector<CLI::Option*> of_load = {
      add("--live-set", options->live_set, "SIZE", "Data that stays reachable"),
      add("--heap", options->heap, "SIZE", "The heap; by default three times the live set"),
      add("--allocation-rate", options->allocation_rate, "SIZE", "Allocation in each second"),
      add("--request-rate", options->request_rate, "N", "Requests in each second")->check(CLI::Range(1, 1'000'000)),
      add("--threads", options->threads, "N", "Threads that serve them")->check(CLI::Range(1, 10'000)),
      add("--duration", options->duration, "TIME", "How long to measure"),
      add("--warm-up", options->warm_up, "TIME", "How long to run before that")};
  for (CLI::Option* option : of_load) option->group("The bundled load")->capture_default_str();
  pauses.footer("Exit status: the program's, if it fails; 130 after Ctrl-C; 1 if over the budget; 2 for a bad option.");
  pauses.callback([=, &pauses, &status] {
    if (pauses.count("--fail-over") > 0) options->budget = *budget;
    if (take_java_arguments(words, options->program)) {
      for (const CLI::Option* option : of_load) {
        if (*option) throw Failure("{} is for the bundled load, not for a program", option->get_name());
      }
    }
    status = run_pauses(*options);
  });
}

int run_command(int argc, char** argv) {
  CLI::App app("Weft's tools for concurrent Java programs", "weft");
  app.set_version_flag("--version", "Weft " WEFT_VERSION);
  app.require_subcommand(1);
  app.parse_complete_callback([argv] { enter_bound_home(argv); });  // Before any subcommand, but not for --help.

  int status = 0;  // Set by the subcommand's callback.
  add_explore(app, status, {argv, argv + argc});
  add_litmus(app, status);
  add_pauses(app, status, {argv, argv + argc});
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUnusable;
  }
  return status;
}

}  // namespace
}  // namespace weft::command

int main(int argc, char** argv) {
  try {
    return weft::command::run_command(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "weft: {}\n", error.what());
    return weft::command::kUnusable;
  }
}
