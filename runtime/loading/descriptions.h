// Words for classes, loaders and members in error messages, as programs know them from HotSpot. No safepoints. See
// also describe_location in class_loading.h and describe_method in resolution.h.
#pragma once

#include <string>
#include <string_view>

#include "runtime/loading/modules.h"
#include "threads/thread.h"

namespace weft {

// With dots in place of slashes, and the reverse.
std::string dotted(std::string_view internal_name);
std::string slashed(std::string binary_name);
// "int java.lang.String.indexOf(int, int)". `holder` may be null.
std::string describe_signature(const Class* holder, std::string_view name, std::string_view descriptor);
// "interface", "abstract class" or "class".
std::string_view describe_kind(const Class& klass);
// "'app'"
std::string describe_loader(const LoaderData& loader_data);
// As describe_location, followed by the loader's parent.
std::string describe_location_with_parent(const Class& klass);
// "module java.base" or "unnamed module @0x1b6d3586".
std::string describe_module(Thread& self, const Module& module);

}  // namespace weft
