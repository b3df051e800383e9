// The VM's options as the tools see and change them. Only those of heap dumps are writable, and their new values are
// kept here, so that `flags` stays constant. The functions that take the thread throw IllegalArgumentException.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/flags.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// With what the heap has chosen, and what has been set since.
Flags flags_in_effect();

// The numbers are libmanagement's.
enum class OptionOrigin : int32_t { kDefault = 1, kVmCreation = 2, kManagement = 3, kErgonomic = 6 };

struct KnownOption {
  std::string name;
  std::variant<bool, const char*, int64_t, double> value;
  OptionOrigin origin;
  bool is_writable = false;
};

std::vector<KnownOption> known_options();
Result<KnownOption> find_option(Thread& self, std::string_view name);
// A boolean takes true, false, 1 or 0.
Result<> set_option(Thread& self, std::string_view name, std::string_view value);

// As on a command line.
std::string describe_option(const KnownOption& option);
// Those that are not at their defaults, on one line.
std::string describe_chosen_options();

}  // namespace weft
