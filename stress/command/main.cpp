// The command line of `weft`. CLI11 is slow to compile, so this is the only file that includes it: a subcommand's own
// header declares a struct of options and a function that takes it.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <exception>

#include "stress/command/failure.h"

namespace weft::command {
namespace {

int run_command(int argc, char** argv) {
  CLI::App app("Weft's tools for concurrent Java programs", "weft");
  app.set_version_flag("--version", "Weft " WEFT_VERSION);
  app.require_subcommand(1);

  int status = 0;  // Set by the subcommand's callback.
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
