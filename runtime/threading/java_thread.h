// The life of a Java thread, on top of threads/ and sync/.
#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Attaches the calling native thread, Running, with a Java stack, a signal stack and the JNI table but no
// java.lang.Thread. That is all that a thread of the VM's own needs. Null if there is no memory for it.
Thread* attach_native_thread();
// Gives an attached thread its java.lang.Thread. A null group is the main one; an empty name is generated.
Result<> create_thread_object(Thread& self, Ref group, std::string_view name, bool daemon);
// Makes the system and main thread groups and the main thread's object, early in boot.
Result<> create_main_thread_object(Thread& self);
// Hands a pending exception to the uncaught-exception handler, ends the java.lang.Thread if there is one, releases
// any locks, and frees `self`.
void detach_native_thread(Thread& self);

// Starts a native thread of the VM's own that attaches and runs `body`. With `visible` it also has a daemon
// java.lang.Thread in the system group. No safepoint. False if the kernel refuses.
bool start_vm_thread(const char* name, bool visible, void (*body)(Thread& self));

// Thread.start: runs `thread_object` on a new native thread. A safepoint.
Result<> start_java_thread(Thread& self, Ref thread_object);
// The two halves of that for a thread with no native thread of its own. The first makes it alive, with no safepoint.
// The second is for the thread itself: it runs the object and ends it, but does not detach.
void admit_java_thread(Thread& thread, Ref thread_object);
void run_admitted_thread(Thread& self);
// The platform threads that are alive, by id. `visit` runs under a leaf lock. No safepoint.
void for_each_platform_thread(FunctionRef<void(Ref thread_object)> visit);
// One of those, or null. No safepoint.
Ref find_platform_thread(int64_t id);

// Returns when `self` is the only thread that is not a daemon.
void wait_for_other_threads(Thread& self);

}  // namespace weft
