#include "runtime/snapshot/saved_modules.h"

#include <algorithm>
#include <utility>

#include "runtime/loading/known.h"
#include "runtime/loading/module_definition.h"
#include "runtime/snapshot/dumping.h"

namespace weft::snapshot {
namespace {

const Symbol* intern_if_given(const std::optional<std::string>& text) { return text ? intern(*text) : nullptr; }

std::vector<Package*> take_packages_of(const Module& module) NO_THREAD_SAFETY_ANALYSIS {
  std::vector<Package*> packages;
  for (auto [name, package] : module.loader_data->tables->packages) {
    if (package->module == &module) packages.push_back(package);
  }
  std::ranges::sort(packages);
  return packages;
}

SavedModule save_module(const Module& module, const std::vector<Module*>& all) NO_THREAD_SAFETY_ANALYSIS {
  auto position_of = [&](const Module* other) {
    auto found = std::ranges::find(all, other);
    if (found == all.end()) fail_dump("the training has tied " + module.name + " to a module outside the boot layer");
    return static_cast<size_t>(found - all.begin());
  };
  std::vector<size_t> reads;
  reads.reserve(module.reads.size());
  for (const Module* other : module.reads) reads.push_back(position_of(other));
  std::ranges::sort(reads);
  std::vector<SavedModule::Export> exports;
  exports.reserve(module.qualified_exports.size());
  for (auto [package, reader] : module.qualified_exports)
    exports.push_back({const_cast<Package*>(package), position_of(reader)});
  std::ranges::sort(exports, {}, [](const SavedModule::Export& each) { return std::pair(each.package, each.reader); });
  KnownField<Module*>("java/lang/Module", "vmmodule").set(module.object(), nullptr);
  return {boot_root_for(module.object()),          intern(module.name),  intern_if_given(module.version),
          intern_if_given(module.location),        module.is_open,       module.reads_all_unnamed,
          copy_to_image(take_packages_of(module)), copy_to_image(reads), copy_to_image(exports)};
}

}  // namespace

std::span<SavedModule> save_modules() NO_THREAD_SAFETY_ANALYSIS {
  std::vector<LoaderTables*> loaders;
  LoaderData::for_each([&](LoaderData& data) {
    if (data.is_immortal()) loaders.push_back(data.tables);
  });
  std::vector<Module*> modules;
  for (LoaderTables* loader : loaders) {
    for (auto& [name, module] : loader->modules) modules.push_back(module.get());
  }
  std::ranges::sort(modules, {}, &Module::name);
  std::span<SavedModule> saved = allocate_in_image<SavedModule>(modules.size());
  for (size_t i = 0; i < modules.size(); ++i) saved[i] = save_module(*modules[i], modules);
  for (LoaderTables* loader : loaders) {
    if (Ref object = loader->owner.loader()) store_field<LoaderData*>(object, special_offsets.loader_data, nullptr);
    for (auto [name, package] : loader->packages) {
      package->module = nullptr;
      // It is empty for the runtime image, and must not point into libjvm.so.
      if (package->source) package->source = name.data() + name.size();
    }
  }
  return saved;
}

void restore_modules(std::span<const SavedModule> saved) {
  std::vector<Module*> modules;
  for (const SavedModule& each : saved) {
    Module& module = restore_module(each.object, each.name->view(), each.packages);
    if (each.version) module.version = each.version->view();
    if (each.location) module.location = each.location->view();
    module.is_open = each.is_open;
    if (each.reads_all_unnamed) add_read(module, nullptr);
    modules.push_back(&module);
  }
  for (size_t i = 0; i < saved.size(); ++i) {
    for (size_t other : saved[i].reads) add_read(*modules[i], modules[other]);
    for (auto [package, reader] : saved[i].exports) add_export(*package, modules[reader]);
  }
}

}  // namespace weft::snapshot
