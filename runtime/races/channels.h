// Bytes that one thread sends and another receives order the two, though through the kernel. This covers the sockets,
// pipes and files of java.net and java.nio.channels.
#pragma once

#include "runtime/races/race_checker.h"

namespace weft {

// Both are for a JNI method, whose frame is the newest. No safepoint.
void release_before_sending(Thread& self, RaceChecker& checker);
void acquire_after_receiving(Thread& self, RaceChecker& checker);

}  // namespace weft
