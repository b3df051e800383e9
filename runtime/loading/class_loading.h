// Loading, linking and initialisation (JVMS 5.3 to 5.5). Names are in internal form. Functions that take the thread
// are safepoints. A Class* stays valid only while something keeps its LoaderData live.
#pragma once

#include <string>
#include <string_view>

#include "gc/heap.h"
#include "objects/class.h"
#include "objects/loader_data.h"
#include "threads/result.h"

namespace weft {

// Opens the runtime image, and takes over the snapshot's classes or else loads Object, Class, String, the primitive
// classes and their arrays, with mirrors. Runs no Java code. Returns false with the reason in `error`.
bool start_class_loading(Thread& self, std::string& error);
RootSource& class_loading_roots();

LoaderData& boot_loader_data();
// Made at first use; the boot loader's for null. No safepoint.
LoaderData& loader_data_of(Ref loader);
Class& primitive_class(BasicType type);
Class& primitive_array_class(BasicType element);
Result<Class*> array_class_of(Thread& self, Class& component);

// A class or array class as `initiating` sees it. Throws NoClassDefFoundError if there is none.
Result<Class*> load_class(Thread& self, LoaderData& initiating, std::string_view name);
// Null if there is none, unless a class loader throws ClassNotFoundException.
Result<Class*> find_class(Thread& self, LoaderData& initiating, std::string_view name);
// As load_class, for a field descriptor or "V".
Result<Class*> load_class_by_descriptor(Thread& self, LoaderData& initiating, std::string_view descriptor);
// Null unless `initiating` has loaded it already. No safepoint.
Class* find_loaded_class(LoaderData& initiating, std::string_view name);

Result<> link_class(Thread& self, Class& klass);
Result<> initialize_class_slow(Thread& self, Class& klass);
// On return the class is initialised, or this thread is initialising it.
inline Result<> initialize_class(Thread& self, Class& klass) {
  return klass.is_initialized() ? Result<>() : initialize_class_slow(self, klass);
}

// Metadata for `owner`. Collects, and then throws OutOfMemoryError, when metaspace is exhausted.
Result<void*> allocate_metadata(Thread& self, LoaderData& owner, size_t size, size_t alignment = 8);

// "A is in unnamed module of loader 'app'", for error messages. The second joins two classes in one sentence.
std::string describe_location(const Class& klass);
std::string describe_locations(const Class& first, const Class& second);

}  // namespace weft
