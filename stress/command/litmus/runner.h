#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stress/command/litmus/litmus.h"
#include "stress/command/litmus/report.h"
#include "stress/command/litmus/vm.h"

namespace weft::command::litmus {

// Finds tests and runs them, in VMs that it starts.
class Runner {
 public:
  // Sources are compiled into `scratch`.
  Runner(const LitmusOptions& options, std::filesystem::path scratch);

  // The report has problems, or else tests that have not run yet.
  Report find_tests();

  // In a VM of its own, so that no other test's profile shapes its code.
  void race(Test& test);
  // In one VM for all tests, unless one of them leaves it in doubt.
  void search(Test& test);

 private:
  std::vector<std::string> with_users_options(std::vector<std::string> own) const;
  void run(Vm& vm, const std::string& mode, double seconds, Test& test) const;

  const LitmusOptions& options_;
  std::filesystem::path scratch_;
  std::vector<std::string> class_path_, model_options_;
  std::optional<Vm> model_vm_;
};

}  // namespace weft::command::litmus
