// Reads what the library's linker has worked out for a function: its types, and where each value travels.
#pragma once

#include <string>
#include <vector>

#include "runtime/jni/system_v.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Of element `index` of a VMStorage[]. No safepoint.
NativePlace argument_place(Ref storages, int32_t index);
std::vector<NativePlace> result_places(Ref storages);

// Of a MethodType. A safepoint.
Result<std::string> descriptor_of_method_type(Thread& self, Ref method_type);

}  // namespace weft
