#include "runtime/loading/modules.h"

#include <utility>

#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/known.h"
#include "runtime/loading/mirrors.h"
#include "runtime/loading/module_definition.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

constinit KnownField<Ref> module_name_field("java/lang/Module", "name");
constinit KnownField<Ref> module_loader_field("java/lang/Module", "loader");
constinit KnownField<Module*, AccessMode::kAcquireRelease> module_record_field("java/lang/Module", "vmmodule");

constinit Module* base_module = nullptr;

Module& add_module(LoaderTables& loader, std::string name) REQUIRES(loader.mutex) {
  auto module = std::make_unique<Module>();
  module->loader_data = &loader.owner;
  module->name = std::move(name);
  std::string_view key = module->name;
  return *loader.modules.emplace(key, std::move(module)).first->second;
}

// `module` gets the package unless the loader has it already.
Package& ensure_package(LoaderTables& loader, std::string_view name, Module& module) REQUIRES(loader.mutex) {
  if (auto found = loader.packages.find(name); found != loader.packages.end()) return *found->second;
  // The snapshot has only the boot loader's metadata, but the packages of all three built-in loaders.
  LoaderData& owner = loader.owner.is_immortal() ? boot_loader_data() : loader.owner;
  auto* memory = static_cast<char*>(owner.allocate_regardless(sizeof(Package) + name.size() + 1));
  char* text = memory + sizeof(Package);
  auto* package = new (memory) Package{.name = {text, name.copy(text, name.size())}, .module = &module};
  loader.packages.emplace(package->name, package);
  return *package;
}

// For a package that no module has claimed.
Module& default_module_of(LoaderTables& loader) {
  return loader.kind == LoaderKind::kBoot && !base_module->object() ? *base_module : loader.unnamed_module;
}

// Empty if the module can be defined.
std::string find_module_conflict(LoaderTables& loader, const ModuleDefinition& definition, bool is_base)
    REQUIRES(loader.mutex) {
  if (is_base) return base_module->object() ? "Module java.base is already defined" : "";
  if (loader.modules.contains(definition.name)) return fmt::format("Module {} is already defined", definition.name);
  for (const std::string& name : definition.packages) {
    auto found = loader.packages.find(name);
    if (found == loader.packages.end()) continue;
    const Module& other = *found->second->module;
    return fmt::format("Package {} for module {} is already in {} defined to the class loader", name, definition.name,
                       other.is_named() ? "another module, " + other.name + "," : "the unnamed module");
  }
  return "";
}

}  // namespace

std::string_view package_name_of(std::string_view class_name) {
  size_t end = class_name.rfind('/');
  return class_name.substr(0, end == std::string_view::npos ? 0 : end);
}

Module* module_of_object(Ref module) {
  if (module_name_field.get(module)) return module_record_field.get(module);
  return &loader_data_of(module_loader_field.get(module)).tables->unnamed_module;
}

bool can_read(const Module& reader, const Module& other) {
  if (&reader == &other || !reader.is_named() || &other == base_module) return true;
  MutexLock lock(reader.mutex);
  return (reader.reads_all_unnamed && !other.is_named()) || reader.reads.contains(&other);
}

bool is_exported_to(const Package& package, const Module& reader) {
  const Module& owner = *package.module;
  if (&owner == &reader || !owner.is_named() || owner.is_open) return true;
  if (package.exported_to_all.load(std::memory_order_relaxed)) return true;
  if (!reader.is_named() && package.exported_to_unnamed.load(std::memory_order_relaxed)) return true;
  MutexLock lock(owner.mutex);
  return owner.qualified_exports.contains({&package, &reader});
}

void create_base_module(LoaderTables& boot) {
  MutexLock lock(boot.mutex);
  base_module = &add_module(boot, "java.base");
}

Package& package_for_class(LoaderTables& loader, std::string_view class_name) {
  std::string_view name = package_name_of(class_name);
  MutexLock lock(loader.mutex);
  return ensure_package(loader, name, default_module_of(loader));
}

Package* find_package(LoaderTables& loader, std::string_view name) {
  MutexLock lock(loader.mutex);
  auto found = loader.packages.find(name);
  return found == loader.packages.end() ? nullptr : found->second;
}

const Module& boot_module_for_class(std::string_view class_name) {
  LoaderTables& boot = *boot_loader_data().tables;
  // In this order: java.base gets its packages before its object.
  const Module& fallback = default_module_of(boot);
  const Package* package = find_package(boot, package_name_of(class_name));
  return package ? *package->module : fallback;
}

Result<> define_module(Thread& self, Ref object, ModuleDefinition definition) {
  LoaderTables& loader = *loader_data_of(module_loader_field.get(object)).tables;
  bool is_base = definition.name == base_module->name;
  if (is_base && loader.kind != LoaderKind::kBoot)
    return throw_message(self, kIllegalArgumentException, "Class loader must be the boot class loader");
  for (const std::string& name : definition.packages) {
    if (loader.is_privileged() || (name != "java" && !name.starts_with("java/"))) continue;
    return throw_new(self, kIllegalArgumentException,
                     "Class loader (instance of): {} tried to define prohibited package name: {}",
                     loader.owner.loader()->klass()->external_name(), dotted(name));
  }

  std::string conflict;
  {
    MutexLock lock(loader.mutex);
    conflict = find_module_conflict(loader, definition, is_base);
    if (conflict.empty()) {
      Module& module = is_base ? *base_module : add_module(loader, std::move(definition.name));
      module.version = std::move(definition.version);
      module.location = std::move(definition.location);
      if (!is_base) {
        module.is_open = definition.is_open;
        module.root.store_release(loader.owner.add_root(object));
      }
      for (const std::string& name : definition.packages) ensure_package(loader, name, module);
      module_record_field.set(object, &module);
    }
  }
  if (!conflict.empty()) return throw_message(self, kIllegalStateException, conflict);
  if (is_base) set_boot_module_object(*base_module, object);
  return {};
}

Module& restore_module(Ref* object, std::string_view name, std::span<Package* const> packages) {
  LoaderTables& loader = *loader_data_of(module_loader_field.get(*object)).tables;
  MutexLock lock(loader.mutex);
  Module& module = name == base_module->name ? *base_module : add_module(loader, std::string(name));
  module.root.store_release(object);
  module_record_field.set(*object, &module);
  for (Package* package : packages) {
    package->module = &module;
    loader.packages.emplace(package->name, package);
  }
  return module;
}

void add_read(Module& reader, const Module* other) {
  if (!reader.is_named()) return;
  MutexLock lock(reader.mutex);
  if (other)
    reader.reads.insert(other);
  else
    reader.reads_all_unnamed = true;
}

void add_export(Package& package, const Module* reader) {
  if (!reader) {
    package.exported_to_unnamed.store(true, std::memory_order_relaxed);
    return;
  }
  MutexLock lock(package.module->mutex);
  package.module->qualified_exports.emplace(&package, reader);
}

void forget_unloaded_modules(LoaderTables& survivor) {
  auto is_unloaded = [](const Module* module) { return !module->loader_data->is_live(); };
  MutexLock lock(survivor.mutex);
  for (auto& [name, module] : survivor.modules) {
    MutexLock module_lock(module->mutex);
    std::erase_if(module->reads, is_unloaded);
    std::erase_if(module->qualified_exports, [&](const auto& each) { return is_unloaded(each.second); });
  }
}

}  // namespace weft
