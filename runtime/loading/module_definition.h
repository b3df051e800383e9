// Changes to modules and packages, which the class library makes as it builds its own (see modules.h). Functions that
// return a Result throw IllegalArgumentException or IllegalStateException, and are safepoints only then.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/loading/loader_tables.h"

namespace weft {

// java.base has a record from the start, and until it is defined every boot class belongs to it.
void create_base_module(LoaderTables& boot);
// The package that a class of this name has if `loader` defines it. Made on demand, in the unnamed module.
Package& package_for_class(LoaderTables& loader, std::string_view class_name);
// Null if no module has it and no class is in it.
Package* find_package(LoaderTables& loader, std::string_view name);
// Where the boot loader looks for a class of this name.
const Module& boot_module_for_class(std::string_view class_name);

struct ModuleDefinition {
  std::string name;
  std::optional<std::string> version, location;
  bool is_open = false;
  std::vector<std::string> packages;  // With slashes.
};
Result<> define_module(Thread& self, Ref object, ModuleDefinition definition);
// The same for a module of the snapshot, which has the records of its packages already.
Module& restore_module(Ref* object, std::string_view name, std::span<Package* const> packages);

// A null `other` or `reader` stands for all unnamed modules.
void add_read(Module& reader, const Module* other);
void add_export(Package& package, const Module* reader);
// In a pause: forgets the modules of loaders that are not live.
void forget_unloaded_modules(LoaderTables& survivor);

}  // namespace weft
