#include "runtime/tools/vm_description.h"

#include "runtime/launch/arguments.h"
#include "runtime/loading/known.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constexpr std::string_view kVersionClassName = "java/lang/VersionProps";
constinit KnownClass version_class(kVersionClassName);
constinit KnownField<Ref> version_field(kVersionClassName, "java_version");

}  // namespace

std::string_view launch_property(std::string_view key) {
  for (const auto& [name, value] : arguments().properties) {
    if (name == key) return value;
  }
  return "";
}

std::string joined_vm_options() {
  std::string text;
  for (const std::string& option : arguments().vm_options) text += (text.empty() ? "" : " ") + option;
  return text;
}

std::string library_version() { return to_utf8(version_field.get(version_class.if_loaded()->mirror())); }

}  // namespace weft
