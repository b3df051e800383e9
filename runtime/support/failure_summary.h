// What is remembered of a failed initialisation or linkage. A summary is a Throwable that holds only text, as the
// failure itself could keep anything alive: its back trace alone holds the loader of every frame.
// All but describe_failure are safepoints.
#pragma once

#include <string>
#include <string_view>

#include "threads/handles.h"
#include "threads/result.h"

namespace weft {

// Its class and message, found without running Java code.
std::string describe_failure(Ref failure);
// An instance of the named boot class, with the stack trace of `failure` and no cause.
Result<Ref> summarize_failure(Thread& self, const Rooted& failure, std::string_view class_name,
                              std::string_view message);

// For the pending LinkageError, which stays pending. The error itself if it cannot be made again from text, because its
// class is the program's own, or if there is no room for a summary.
Ref summarize_link_failure(Thread& self);
// Throws again what a result of summarize_link_failure stands for.
Thrown throw_recorded_failure(Thread& self, Ref summary);

}  // namespace weft
