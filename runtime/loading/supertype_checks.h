#pragma once

#include <string_view>

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// For each superinterface, as soon as it is loaded.
Result<> check_is_interface(Thread& self, std::string_view implementor, const Class& interface);
// Whether a class under construction may extend and implement what it names (JVMS 5.3.5). Throws
// IncompatibleClassChangeError or IllegalAccessError. A safepoint.
Result<> check_supertypes(Thread& self, const Class& klass);

}  // namespace weft
