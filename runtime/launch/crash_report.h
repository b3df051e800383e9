// The report of a fault in the VM or in native code: the thread, its native and Java frames, and the flags.
#pragma once

namespace weft {

// The report goes to stderr, and the process then dies of SIGABRT.
void install_crash_handlers();

}  // namespace weft
