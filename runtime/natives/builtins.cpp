#include "runtime/natives/builtins.h"

#include <algorithm>

#include "base/flags.h"
#include "jit/routines/routines.h"
#include "runtime/observation/observer.h"

namespace weft {
namespace {

// Filled by static constructors and while the VM boots, and only read afterwards. A method holds its builtin's index
// here.
constinit Builtin registered_builtins[kMaxBuiltins] = {};
constinit size_t builtin_count = 0;

struct BuiltinGroup {
  std::string_view class_name;
  size_t first = 0, count = 0;
};
constexpr size_t kMaxBuiltinGroups = 128;
constinit BuiltinGroup builtin_groups[kMaxBuiltinGroups];
constinit size_t builtin_group_count = 0;

}  // namespace

BuiltinClass::BuiltinClass(std::string_view class_name, std::initializer_list<Builtin> builtins) {
  WEFT_CHECK(builtin_count + builtins.size() <= kMaxBuiltins && builtin_group_count < kMaxBuiltinGroups);
  builtin_groups[builtin_group_count++] = {class_name, builtin_count, builtins.size()};
  for (const Builtin& each : builtins) registered_builtins[builtin_count++] = each;
}

void bind_builtins(Class& klass) {
  for (const BuiltinGroup& group : std::span(builtin_groups, builtin_group_count)) {
    if (group.class_name != klass.name->view()) continue;
    for (size_t index = group.first; index < group.first + group.count; ++index) {
      const Builtin& wanted = registered_builtins[index];
      auto method = std::ranges::find_if(klass.methods, [&](const Method& candidate) {
        return candidate.name->view() == wanted.name && candidate.descriptor->view() == wanted.descriptor;
      });
      // A patched class may lack the method; in the JDK's own that is a mistake in the table.
      WEFT_ASSERT(method != klass.methods.end());
      if (method == klass.methods.end()) continue;
      method->kind = MethodKind::kBuiltin;
      method->builtin_index = static_cast<uint16_t>(index);
    }
  }
  jit::bind_routines(klass);
  if (flags.ObserveActions || flags.DetectRaces) observe_methods(klass);
}

void rebind_builtin(Method& method, BuiltinFunction function) {
  WEFT_CHECK(builtin_count < kMaxBuiltins);
  method.kind = MethodKind::kBuiltin;
  method.builtin_index = static_cast<uint16_t>(builtin_count);
  registered_builtins[builtin_count++].function = function;
}

BuiltinFunction builtin_function(const Method& method) { return registered_builtins[method.builtin_index].function; }

}  // namespace weft
