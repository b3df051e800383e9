// What threads wait for, in words. For the running thread; nothing here reaches a safepoint.
#pragma once

#include <string>

#include "runtime/exploration/run.h"

namespace weft::exploration {

std::string describe_claim(Run& run, const MonitorClaim& claim);
std::string describe_choice_of_waiter(Run& run, model::Location monitor, size_t waiter);
std::string describe_parking(Run& run, Ref thread_object);
// The program's threads, virtual ones too, each with its stack.
std::string describe_threads(Run& run);

}  // namespace weft::exploration
