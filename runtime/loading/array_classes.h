// The classes that the VM makes without a class file (JVMS 5.3.3); see array_class_of in class_loading.h.
#pragma once

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// The primitive classes and their arrays, once java.lang.Class is loaded.
Result<> create_primitive_classes(Thread& self);

}  // namespace weft
