// The VM as a whole: it starts once in a process, and ends once.
#pragma once

#include <jni.h>

#include "threads/thread.h"

namespace weft {

JavaVM* java_vm();

// Boots the VM on the calling thread, which ends up attached and Running. Options that cannot be parsed give an error
// code; any later failure ends the process.
jint start_vm(const JavaVMInitArgs& init_args);
// Waits for the other threads that are not daemons, runs the shutdown hooks, detaches `self`, and stops the rest.
void destroy_vm(Thread& self);
// From now on the invocation API lets no thread into the VM.
void mark_vm_destroyed();
bool is_vm_destroyed();
// Ends the process at once, without shutdown hooks.
[[noreturn]] void exit_vm(int status);

}  // namespace weft
