// Between the VM's members and their java.lang.reflect objects, whose `slot` is the index among the holder's members.
#pragma once

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// A Constructor for <init>, else a Method. These load the classes in the descriptor, and are safepoints.
Result<Ref> reflect_method(Thread& self, Method& method);
Result<Ref> reflect_field(Thread& self, Field& field);

// `executable` is a Method or a Constructor. No safepoint.
Method* method_of_reflected(Ref executable);
Ref parameter_types_of_reflected(Ref executable);
Field* field_of_reflected(Ref field);

}  // namespace weft
