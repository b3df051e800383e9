// The JVM_* functions for modules and for the boot loader's packages.
#include <utility>

#include "gc/access.h"
#include "runtime/jni/entry.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/known.h"
#include "runtime/loading/mirrors.h"
#include "runtime/loading/module_definition.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constinit KnownField<Ref> defined_module_name("java/lang/Module", "name");

std::optional<std::string> optional_text(jstring string) {
  return string ? std::optional(to_utf8(from_jni(string))) : std::nullopt;
}

Result<Module*> module_argument(Thread& self, jobject module, std::string_view role) {
  if (!module) return throw_new(self, kNullPointerException, "{} is null", role);
  if (Module* record = module_of_object(from_jni(module))) return record;
  return throw_new(self, kIllegalArgumentException, "{} is invalid", role);
}

// Null if the module exports everything anyway.
Result<Package*> package_to_export(Thread& self, jobject from, jstring package_name) {
  if (!package_name) return throw_message(self, kNullPointerException, "package is null");
  Module& module = *TRY(module_argument(self, from, "from_module"));
  if (!module.is_named() || module.is_open) return nullptr;
  std::string name = slashed(to_utf8(from_jni(package_name)));
  Package* package = find_package(*module.loader_data->tables, name);
  if (package && package->module == &module) return package;
  return throw_new(self, kIllegalArgumentException, "Package {} not found in from_module {}", name, module.name);
}

// Relaxed: see where it is stored.
const char* source_of(const Package& package) { return package.source.load(std::memory_order_relaxed); }

}  // namespace

JVM_EXPORT void JVM_DefineModule(JNIEnv* env, jobject module, jboolean is_open, jstring version, jstring location,
                                 jobjectArray packages) {
  in_vm(env, [&](Thread& self) -> Result<> {
    if (!module) return throw_message(self, kNullPointerException, "Null module object");
    Ref name = defined_module_name.get(from_jni(module));
    if (!name) return throw_message(self, kIllegalArgumentException, "Module name cannot be null");
    ModuleDefinition definition{to_utf8(name), optional_text(version), optional_text(location), is_open != 0, {}};
    for (int32_t i = 0; packages && i < array_length(from_jni(packages)); ++i) {
      Ref package = load_element<Ref>(from_jni(packages), i);
      if (!string_class.is_instance(package)) return throw_message(self, kIllegalArgumentException, "Bad package name");
      definition.packages.push_back(slashed(to_utf8(package)));
    }
    return define_module(self, from_jni(module), std::move(definition));
  });
}

JVM_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv* env, jobject module) {
  in_vm(env, [&](Thread&) { set_boot_module_object(boot_loader_data().tables->unnamed_module, from_jni(module)); });
}

JVM_EXPORT void JVM_AddReadsModule(JNIEnv* env, jobject from, jobject to) {
  in_vm(env, [&](Thread& self) -> Result<> {
    Module* reader = TRY(module_argument(self, from, "from_module"));
    add_read(*reader, to ? TRY(module_argument(self, to, "to_module")) : nullptr);
    return {};
  });
}

JVM_EXPORT void JVM_AddModuleExports(JNIEnv* env, jobject from, jstring package_name, jobject to) {
  in_vm(env, [&](Thread& self) -> Result<> {
    Module* reader = TRY(module_argument(self, to, "to_module"));
    if (Package* package = TRY(package_to_export(self, from, package_name))) add_export(*package, reader);
    return {};
  });
}

JVM_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv* env, jobject from, jstring package_name) {
  in_vm(env, [&](Thread& self) -> Result<> {
    if (Package* package = TRY(package_to_export(self, from, package_name))) add_export(*package, nullptr);
    return {};
  });
}

JVM_EXPORT void JVM_AddModuleExportsToAll(JNIEnv* env, jobject from, jstring package_name) {
  in_vm(env, [&](Thread& self) -> Result<> {
    if (Package* package = TRY(package_to_export(self, from, package_name)))
      package->exported_to_all.store(true, std::memory_order_relaxed);
    return {};
  });
}

JVM_EXPORT jstring JVM_GetSystemPackage(JNIEnv* env, jstring name) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    const Package* package = find_package(*boot_loader_data().tables, to_utf8(from_jni(name)));
    if (!package || !source_of(*package)) return nullptr;
    return new_string(self, package->module->location.value_or(source_of(*package)));
  });
}

JVM_EXPORT jobjectArray JVM_GetSystemPackages(JNIEnv* env) {
  return in_vm(env, [&](Thread& self) {
    LoaderTables& boot = *boot_loader_data().tables;
    std::vector<std::string_view> names;
    {
      MutexLock lock(boot.mutex);
      for (const auto& [name, package] : boot.packages) {
        if (source_of(*package) && !name.empty()) names.push_back(name);
      }
    }
    return new_string_array(self, names);
  });
}

}  // namespace weft
