// What -XX:+PrintCompilation writes: milliseconds, the compilation's number, % for on-stack replacement, 1 for the
// quick pipeline or 4 for the full one, the method.
#pragma once

#include <string>

#include "objects/compiled_code.h"

namespace weft {

// java.lang.String::hashCode
std::string qualified_name(const Method& method);
void log_compiler_text(std::string_view text);
void log_compilation(const CompiledCode& code, uint32_t nodes, int64_t cpu_nanos);
void log_retirement(const CompiledCode& code, std::string_view why);

}  // namespace weft
