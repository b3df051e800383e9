// The heap of malloc, which the VM shares with the JDK's libraries and the program's own.
#pragma once

#include <string>

namespace weft {

// The bytes that are allocated, and those that the allocator holds for them.
std::string describe_native_heap();

}  // namespace weft
