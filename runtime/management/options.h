// The VM's options as -XX:+PrintFlagsFinal and the tools show and change them. The new values of manageable flags are
// kept here, so that `flags` stays constant. The functions that take the thread throw IllegalArgumentException.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/flags.h"
#include "runtime/launch/arguments.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// With what the heap has chosen, and what has been set since.
Flags flags_in_effect();

struct KnownOption {
  std::string name;
  std::variant<bool, const char*, int64_t, double> value;
  OptionOrigin origin;
  bool is_writable = false;
};

// Weft's flags, and those of HotSpot's that were given. A program that asked for another would be told a made-up value.
std::vector<KnownOption> known_options();
Result<KnownOption> find_option(Thread& self, std::string_view name);
// A boolean takes true, false, 1 or 0.
Result<> set_option(Thread& self, std::string_view name, std::string_view value);

// As on a command line.
std::string describe_option(const KnownOption& option);
// Those that are not at their defaults, on one line.
std::string describe_chosen_options();
// Every flag, ignored ones too, in the columns that scripts read. `initially` shows the defaults.
std::string describe_all_options(bool initially = false);

}  // namespace weft
