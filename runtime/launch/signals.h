// Signals: crashes, SIGPIPE, the thread dump on SIGQUIT, and those that jdk.internal.misc.Signal handles.
#pragma once

#include "threads/thread.h"

namespace weft {

// Early in boot, once the flags are parsed. A signal that arrives before the dispatcher starts waits for it.
void install_signal_handlers();
// Starts the "Signal Dispatcher" thread, after System.initPhase1.
void start_signal_dispatcher(Thread& self);

}  // namespace weft
