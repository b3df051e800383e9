// `weft pauses`, which docs/pauses.md describes.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weft::command {

// As the user wrote them. An empty one was not given.
struct PausesOptions {
  std::vector<std::string> program;  // Arguments for `java`; none for the bundled load.
  std::vector<std::string> vm_options;
  std::vector<std::string> collectors;
  std::string against;
  std::optional<std::string> budget;  // An empty one, as from a variable that is not set, must not pass.
  std::string noise = "1s";
  // A wake-up can take 17 us in a virtual machine, so a tick each millisecond would cost over 1%.
  std::string tick = "5ms";
  std::string html, json, hdr_log;

  std::string live_set = "256m", allocation_rate = "512m", heap;
  int request_rate = 5000, threads = 1;
  std::string duration = "10s", warm_up = "2s";
};

// Returns the exit status. Throws Failure.
int run_pauses(const PausesOptions& options);

}  // namespace weft::command
