// `weft explore`: runs a program under one seeded schedule after another, and explains the first failure.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::command {

struct ExploreOptions {
  std::vector<std::string> program;
  int64_t runs = 0;  // 0 and empty texts are for options that were not given.
  std::string time, seeds;
  std::string timeout = "60s";
  int jobs = 0;
};

int run_explore(const ExploreOptions& options);

}  // namespace weft::command
