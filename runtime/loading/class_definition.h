// Derives classes from class files (JVMS 5.3.5). These are safepoints.
#pragma once

#include <optional>
#include <string_view>

#include "objects/class.h"
#include "objects/loader_data.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

struct ClassDefinition {
  // In internal form. If there is none, the class file's own is taken.
  std::optional<std::string_view> name;
  Bytes bytes;
  // The bytes outlive the VM, so they need no copy.
  bool bytes_are_permanent = false;
  // If the loader has a class of this name by now, that is the result and not an error.
  bool may_exist = false;
  // Becomes Package::source. It lasts as long as the VM.
  const char* boot_path_entry = nullptr;
  // For -verbose:class.
  std::string_view source = "__JVM_DefineClass__";
  // Roots, or null.
  const Ref* protection_domain = nullptr;
  const Ref* class_data = nullptr;
};

// The caller keeps `loader` live.
Result<Class*> define_class(Thread& self, LoaderData& loader, const ClassDefinition& definition);

struct HiddenClassOptions {
  Class* nest_host = nullptr;  // Null for a nest of its own.
  bool is_strong = false;      // Unloaded only with its loader.
  bool honours_vm_annotations = false;
};

// Nothing keeps the result loaded: root its mirror before the next safepoint.
Result<Class*> define_hidden_class(Thread& self, LoaderData& loader, const ClassDefinition& definition,
                                   const HiddenClassOptions& options);

}  // namespace weft
