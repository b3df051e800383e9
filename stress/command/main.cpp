// The command line of `weft`. CLI11 is slow to compile, so this is the only file that includes it: a subcommand's own
// header declares a struct of options and a function that takes it.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <exception>
#include <memory>

#include "stress/command/failure.h"
#include "stress/command/litmus/litmus.h"

namespace weft::command {
namespace {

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

int run_command(int argc, char** argv) {
  CLI::App app("Weft's tools for concurrent Java programs", "weft");
  app.set_version_flag("--version", "Weft " WEFT_VERSION);
  app.require_subcommand(1);

  int status = 0;  // Set by the subcommand's callback.
  add_litmus(app, status);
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
