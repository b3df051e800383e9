#pragma once

#include <string>
#include <vector>

namespace weft::command {

struct LitmusOptions {
  std::vector<std::string> inputs;  // The catalogue if there are none.
  std::string tests;                // A Java regular expression.
  std::string class_path;
  std::vector<std::string> vm_options;
  std::string mode = "both";
  double time = 0.5;  // Seconds, like the next two.
  double budget = 10;
  double timeout = 5;
  bool list = false;
  bool explain = false;
  bool json = false;
  std::string junit;
};

// Returns the exit status.
int run_litmus(const LitmusOptions& options);

}  // namespace weft::command
