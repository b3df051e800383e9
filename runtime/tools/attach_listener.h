// The socket through which jcmd, jstack, jmap, jinfo and JConsole reach the VM. It does not exist until a tool asks for
// it, by making the file .attach_pid<pid> and sending SIGQUIT. One thread serves one request at a time, and only for
// the VM's own user and root.
#pragma once

#include "threads/thread.h"

namespace weft {

// For the thread that dispatches signals. False if the SIGQUIT was not a tool's. A safepoint.
bool answer_attach_signal(Thread& self);

// Requests wait until this is called, as they run library code. Under -Xrs, where no signal can ask for the socket,
// it also opens that. A safepoint.
void allow_attach_requests(Thread& self);

}  // namespace weft
