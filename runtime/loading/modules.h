// Run-time modules and packages (JVMS 5.3.6). Records live as long as the loader that defines them. Nothing here
// reaches a safepoint.
#pragma once

#include <atomic>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>

#include "base/mutex.h"
#include "objects/class.h"
#include "objects/loader_data.h"

namespace weft {

struct Module {
  bool is_named() const { return !name.empty(); }
  // The java.lang.Module. Null only early in boot.
  Ref object() const {
    Ref* known = root.load_acquire();  // Pairs with the release that gives a boot module its object.
    return known ? load_root(known) : nullptr;
  }

  LoaderData* loader_data = nullptr;
  std::string name;  // With dots. Empty for a loader's unnamed module.
  std::optional<std::string> version, location;
  bool is_open = false;
  Shared<Ref*> root;

  mutable Mutex mutex;
  bool reads_all_unnamed GUARDED_BY(mutex) = false;
  std::unordered_set<const Module*> reads GUARDED_BY(mutex);
  std::set<std::pair<const Package*, const Module*>> qualified_exports GUARDED_BY(mutex);
};

// Two classes are in the same run-time package exactly if their Class::package is the same. An array class has its
// element's, and a primitive class java.lang. It lies in metaspace.
struct Package {
  std::string_view name;  // With slashes, and a zero byte after it. Empty for the unnamed package.
  Module* module = nullptr;
  // These only go from false to true, and guard no other data.
  std::atomic<bool> exported_to_all = false;
  std::atomic<bool> exported_to_unnamed = false;
  // Of a boot package: where its first class came from, or null while it has none.
  std::atomic<const char*> source = nullptr;
};

inline Module& module_of(const Class& klass) { return *klass.package->module; }
// The record of a java.lang.Module, or null for a named one that has not been defined.
Module* module_of_object(Ref module);
// "java/lang" for "java/lang/String".
std::string_view package_name_of(std::string_view class_name);

bool can_read(const Module& reader, const Module& other);
bool is_exported_to(const Package& package, const Module& reader);

}  // namespace weft
