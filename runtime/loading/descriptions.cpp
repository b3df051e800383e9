#include "runtime/loading/descriptions.h"

#include <fmt/core.h>

#include <algorithm>

#include "objects/descriptor.h"
#include "objects/type_names.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loader_tables.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/strings.h"
#include "sync/locking.h"

namespace weft {
namespace {

constinit KnownField<Ref> loader_name_and_id("java/lang/ClassLoader", "nameAndId");
constinit KnownField<Ref> loader_parent("java/lang/ClassLoader", "parent");

std::string describe_loader_object(Ref loader) {
  if (!loader) return "'bootstrap'";
  Ref name = loader_name_and_id.get(loader);
  return name ? to_utf8(name) : loader->klass()->external_name();
}

// "module m@1.0 of loader 'app'". The JDK's own modules go without their version.
std::string describe_home(const Class& klass) {
  const Module& module = module_of(klass);
  std::string loader = describe_loader(*klass.loader_data);
  if (!module.is_named()) return "unnamed module of loader " + loader;
  std::string location = module.location.value_or("");
  bool show_version = module.version && !location.starts_with("jrt:/java.") && !location.starts_with("jrt:/jdk.");
  return fmt::format("module {}{} of loader {}", module.name, show_version ? "@" + *module.version : "", loader);
}

}  // namespace

std::string dotted(std::string_view internal_name) {
  std::string result(internal_name);
  std::replace(result.begin(), result.end(), '/', '.');
  return result;
}

std::string slashed(std::string binary_name) {
  std::replace(binary_name.begin(), binary_name.end(), '.', '/');
  return binary_name;
}

std::string describe_signature(const Class* holder, std::string_view name, std::string_view descriptor) {
  std::string parameters;
  std::string_view result = for_each_parameter(descriptor, [&](std::string_view parameter) {
    if (!parameters.empty()) parameters += ", ";
    parameters += source_type_name(parameter);
  });
  return fmt::format("{} {}{}({})", source_type_name(result), holder ? holder->external_name() + "." : "", name,
                     parameters);
}

std::string describe_method(const Method& method) {
  return describe_signature(method.holder, method.name->view(), method.descriptor->view());
}

std::string_view describe_kind(const Class& klass) {
  if (klass.is_interface()) return "interface";
  return klass.is_abstract() ? "abstract class" : "class";
}

std::string describe_loader(const LoaderData& loader_data) { return describe_loader_object(loader_data.loader()); }

std::string describe_location(const Class& klass) {
  return fmt::format("{} is in {}", klass.external_name(), describe_home(klass));
}

std::string describe_locations(const Class& first, const Class& second) {
  if (&module_of(first) != &module_of(second)) return describe_location(first) + "; " + describe_location(second);
  return fmt::format("{} and {} are in {}", first.external_name(), second.external_name(), describe_home(first));
}

std::string describe_location_with_parent(const Class& klass) {
  if (klass.loader_data->tables->owner.is_immortal()) return describe_location(klass);
  Ref parent = loader_parent.get(klass.loader_data->loader());
  return describe_location(klass) + ", parent loader " + describe_loader_object(parent);
}

std::string describe_module(Thread& self, const Module& module) {
  if (module.is_named()) return "module " + module.name;
  return fmt::format("unnamed module @{:#x}", module.object() ? identity_hash(self, module.object()) : 0);
}

}  // namespace weft
