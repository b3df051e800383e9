// The life of method profiles.
#pragma once

#include "gc/concurrent_unloading.h"
#include "objects/method_profile.h"

namespace weft {

// Made at first use, from when the interpreter records in it. No safepoint.
MethodProfile& profile_of(Method& method);

// Frees the profiles of dead classes, and takes those classes out of the others.
void unload_profiles(UnloadingPace& pace);

}  // namespace weft
