// The system properties that the VM supplies. The library adds the rest.
#pragma once

#include <string_view>

#include "base/flags.h"
#include "runtime/launch/arguments.h"

namespace weft {

// Replaces any earlier value.
void set_property(Arguments& arguments, std::string_view key, std::string_view value);

// Before the options, which may override these. Needs Arguments::java_home.
void set_default_properties(Arguments& arguments);
// After the options: those that describe the VM or follow from flags.
void set_final_properties(Arguments& arguments, const Flags& values);

// "Weft 64-Bit Server VM (0.1.0, mixed mode)"
std::string describe_vm();

}  // namespace weft
