// The VM as a whole: it starts once in a process, and ends once.
#pragma once

#include <jni.h>

#include "threads/thread.h"

namespace weft {

JavaVM* java_vm();

// Ends the process at once, without shutdown hooks.
[[noreturn]] void exit_vm(int status);

}  // namespace weft
