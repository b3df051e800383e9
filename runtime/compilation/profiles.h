// The life of method profiles. Nothing here reaches a safepoint.
#pragma once

#include "objects/method_profile.h"

namespace weft {

// Made at first use, from when the interpreter records in it.
MethodProfile& profile_of(Method& method);

// In a pause that unloads classes: frees their profiles, and takes them out of the others.
void unload_profiles();

}  // namespace weft
