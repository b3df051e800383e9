#pragma once

#include <string>

namespace weft {

// docs/flags.md, which -XX:+PrintFlagReference prints.
std::string describe_flag_reference();

}  // namespace weft
