#include "runtime/launch/system_properties.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/check.h"
#include "base/log.h"

namespace weft {
namespace {

std::string_view execution_mode(const Flags& values) { return values.UseCompiler ? "mixed mode" : "interpreted mode"; }

}  // namespace

void set_property(Arguments& arguments, std::string_view key, std::string_view value) {
  for (auto& property : arguments.properties) {
    if (property.first == key) {
      property.second = value;
      return;
    }
  }
  arguments.properties.emplace_back(key, value);
}

void set_default_properties(Arguments& arguments) {
  const char* library_path = std::getenv("LD_LIBRARY_PATH");
  const char* class_path = std::getenv("CLASSPATH");
  set_property(arguments, "java.home", arguments.java_home);
  set_property(arguments, "sun.boot.library.path", arguments.java_home + "/lib");
  set_property(arguments, "java.library.path",
               fmt::format("{}{}/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib",
                           library_path ? library_path : "", library_path ? ":" : ""));
  set_property(arguments, "java.class.path", class_path ? class_path : "");
}

void set_final_properties(Arguments& arguments, const Flags& values) {
  set_property(arguments, "java.vm.specification.name", "Java Virtual Machine Specification");
  set_property(arguments, "java.vm.specification.vendor", "Oracle Corporation");
  set_property(arguments, "java.vm.specification.version", "25");
  set_property(arguments, "java.vm.name", kVmName);
  set_property(arguments, "java.vm.vendor", "Weft");
  set_property(arguments, "java.vm.version", WEFT_VERSION);
  set_property(arguments, "java.vm.info", execution_mode(values));
  set_property(arguments, "jdk.debug", kDebugBuild ? "fastdebug" : "release");
  if (values.UseCompiler) set_property(arguments, "sun.management.compiler", "Weft 64-Bit Quick Compiler");
  if (values.MaxDirectMemorySize != 0) {
    set_property(arguments, "sun.nio.MaxDirectMemorySize", std::to_string(values.MaxDirectMemorySize));
  }
  std::string appended;
  for (const std::string& entry : arguments.boot_class_path) appended += (appended.empty() ? "" : ":") + entry;
  if (!appended.empty()) set_property(arguments, "jdk.boot.class.path.append", appended);
}

std::string describe_vm() {
  return fmt::format("{} ({}{}, {})", kVmName, WEFT_VERSION, kDebugBuild ? ", fastdebug" : "", execution_mode(flags));
}

}  // namespace weft
