// Removes jsr and ret by copying each subroutine for each of its callers, so that the interpreter, the reference maps
// and the compiler never meet a slot whose meaning depends on the caller.
#pragma once

#include <optional>
#include <vector>

#include "objects/method.h"

namespace weft {

struct InlinedCode {
  std::vector<uint8_t> code;
  std::vector<ExceptionHandler> handlers;
  std::vector<LineNumber> lines;
};

bool has_subroutines(const Method& method);

// The method must be verifiable. Its limits on locals and operands hold for the result too. There is none if the
// code would pass 65535 bytes, or if subroutines and handlers are so many and so nested that finding it takes too long.
std::optional<InlinedCode> copy_subroutines(const Method& method);

}  // namespace weft
