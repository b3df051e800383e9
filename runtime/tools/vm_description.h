// How the VM was started, in the words of the tools. Nothing here reaches a safepoint.
#pragma once

#include <string>
#include <string_view>

namespace weft {

// As the VM gave it to the library, or empty.
std::string_view launch_property(std::string_view key);
std::string joined_vm_options();
// "25.0.3". For a Running thread, once System.initPhase1 has run.
std::string library_version();

}  // namespace weft
