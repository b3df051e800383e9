#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stress/command/pauses/pauses.h"

namespace weft::command {

struct LoadSettings {
  size_t live_set, allocation_rate, heap;
  int request_rate, threads;
  int64_t warm_up, duration;
};

struct VmChoice {
  bool is_weft;
  std::filesystem::path java;
  std::string collector;  // As in -XX:+Use<collector>GC, or empty for the VM's own choice.
};

// The options of `weft pauses`, checked.
struct PausesPlan {
  // Throws Failure.
  explicit PausesPlan(const PausesOptions& options);

  // What is run, in a line.
  std::string subject() const;

  std::vector<std::string> program, vm_options;
  std::optional<LoadSettings> load;
  std::vector<VmChoice> vms;
  std::optional<int64_t> budget;
  int64_t noise_nanos, tick_nanos;
};

}  // namespace weft::command
