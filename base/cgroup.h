// The limits that control groups, version 1 or 2, put on this process.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace weft {

// The tightest of the process's own group and all its ancestors.
struct CgroupLimits {
  std::optional<size_t> memory;
  std::optional<size_t> processors;  // The quota, rounded up.
};

// Every path, /proc included, is taken below `root`.
CgroupLimits read_cgroup_limits(const std::string& root = "");

}  // namespace weft
