// The JVM_* functions behind -ea and -da.
#include <vector>

#include "runtime/jni/entry.h"
#include "runtime/launch/arguments.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/known.h"
#include "runtime/support/allocation.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constexpr std::string_view kDirectives = "java/lang/AssertionStatusDirectives";

constinit KnownClass directives_class(kDirectives);
constinit KnownField<Ref> directive_classes(kDirectives, "classes");
constinit KnownField<Ref> directive_class_states(kDirectives, "classEnabled");
constinit KnownField<Ref> directive_packages(kDirectives, "packages");
constinit KnownField<Ref> directive_package_states(kDirectives, "packageEnabled");
constinit KnownField<bool> directive_default(kDirectives, "deflt");

// The last one on the command line counts.
const AssertionRule* find_assertion_rule(std::string_view name, bool is_package) {
  const AssertionRule* found = nullptr;
  for (const AssertionRule& rule : arguments().assertion_rules) {
    if (rule.is_package == is_package && rule.name == name) found = &rule;
  }
  return found;
}

bool assertions_are_enabled(const Class& klass) {
  if (const AssertionRule* rule = find_assertion_rule(klass.name->view(), false)) return rule->enabled;
  // The unnamed package encloses no other.
  std::string_view package = klass.package->name;
  do {
    if (const AssertionRule* rule = find_assertion_rule(package, true)) return rule->enabled;
    package = package_name_of(package);
  } while (!package.empty());
  return klass.loader_data->loader() ? arguments().user_assertions : arguments().system_assertions;
}

Result<> list_assertion_rules(Thread& self, const Rooted& directives, bool is_package) {
  std::vector<std::string> names;
  std::vector<uint8_t> states;
  for (const AssertionRule& rule : arguments().assertion_rules) {
    if (rule.is_package != is_package) continue;
    names.push_back(dotted(rule.name));
    states.push_back(rule.enabled);
  }
  Ref array = TRY(new_string_array(self, std::vector<std::string_view>(names.begin(), names.end())));
  (is_package ? directive_packages : directive_classes).set(directives.get(), array);
  array = TRY(new_primitive_array(self, BasicType::kBoolean, static_cast<int32_t>(states.size())));
  for (size_t i = 0; i < states.size(); ++i) store_element<uint8_t>(array, i, states[i]);
  (is_package ? directive_package_states : directive_class_states).set(directives.get(), array);
  return {};
}

}  // namespace

JVM_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv* env, jclass, jclass mirror) {
  return in_vm(env, [&](Thread&) {
    const Class& klass = *class_from_jni(mirror);
    return !klass.is_array() && !klass.is_primitive() && assertions_are_enabled(klass);
  });
}

JVM_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv* env, jclass) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    Class* klass = TRY(directives_class.initialize(self));
    Rooted directives(self, TRY(new_instance(self, *klass)));
    TRY(list_assertion_rules(self, directives, false));
    TRY(list_assertion_rules(self, directives, true));
    directive_default.set(directives.get(), arguments().user_assertions);
    return directives.get();
  });
}

}  // namespace weft
