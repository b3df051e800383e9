// The steps of linking that look at bytecode (JVMS 5.4.1), in the order in which link_class takes them.
#pragma once

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Whether the flags ask that this loader's classes be verified. The others are parsed as trusted.
bool should_verify(const LoaderData& loader_data);

// Throws VerifyError, ClassFormatError, or whatever loading a class that the code names throws. Does nothing unless
// should_verify. It may run Java code, and so may be entered again for the same class; it changes nothing in it.
// It must not overlap with inline_subroutines of the same class in another thread.
Result<> verify_class(Thread& self, Class& klass);

// Rewrites each method that holds jsr or ret into one that does not, replacing its code, handlers and inlined_lines.
// Call it after verification and before the class is linked, from one thread at a time. It is cheap for classes of
// version 51 and later, runs no Java code unless it throws, and can be repeated after a failure.
Result<> inline_subroutines(Thread& self, Class& klass);

}  // namespace weft
