#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "objects/method.h"

namespace weft {

// Says, in modified UTF-8, what the instruction at `bci` could not do and which expression was null (JEP 358). There
// is no text if the method has no bytecode, or if the instruction does not fail on null or itself constructs the
// exception. No safepoint.
std::optional<std::string> describe_null_pointer(const Method& method, uint32_t bci);

}  // namespace weft
