// A VM that runs the program for `weft explore`. runtime/exploration/run_server.h gives their protocol.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stress/command/child.h"

namespace weft::command {

struct ExploredRun {
  static constexpr const char *kPassed = "passed", *kNotStarted = "not started", *kTimedOut = "time-out";

  std::string verdict;
  std::string schedule;  // Empty if it is not known.
  uint64_t fingerprint = 0, steps = 0, threads = 0, stale_loads = 0;
};

// What the VMs of one exploration have in common.
struct ExploredProgram {
  std::vector<std::string> arguments;
  int64_t timeout_nanos;
  std::map<std::string, std::string> outside_input;  // The first report on each subject.
};

class ExploredVm {
 public:
  // With no options it serves runs, and its output is dropped. With some it makes the one run that they name.
  explicit ExploredVm(ExploredProgram& program, const std::vector<std::string>& options = {});
  ~ExploredVm();
  ExploredVm(const ExploredVm&) = delete;

  void ask_for_seed(int64_t seed);
  void ask_for_schedule(const std::string& schedule);
  bool is_busy() const { return is_busy_; }
  bool has_ended() const { return !child_; }
  // Returns one of those that were busy, once it no longer is.
  static ExploredVm& await_any(std::span<const std::unique_ptr<ExploredVm>> vms);
  // The run times out after `most_nanos`, if that is sooner than it would.
  const ExploredRun& await(int64_t most_nanos = INT64_MAX);

  const ExploredRun& last_run() const { return run_; }
  int64_t last_seed() const { return seed_; }
  // The end of what the program has printed.
  std::string output() const;

 private:
  static ExploredVm& await_one_of(const std::vector<ExploredVm*>& busy, int64_t most_nanos = INT64_MAX);
  void ask(const std::string& request);
  void receive();
  void take_line(std::string_view line);
  void conclude(int status);

  ExploredProgram& program_;
  int channel_ = -1, output_ = -1;
  std::optional<Child> child_;
  std::string received_;
  ExploredRun run_;
  int64_t seed_ = 0, waited_nanos_ = 0;
  bool is_busy_ = false;
};

}  // namespace weft::command
