// What -XX:+PrintAssembly writes.
#pragma once

#include <string>

#include "objects/compiled_code.h"

namespace weft {

// One instruction to a line, in Intel's syntax. Calls and implicit null checks say where in the bytecode they are.
std::string list_assembly(const CompiledCode& code);

}  // namespace weft
