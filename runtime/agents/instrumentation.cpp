// The natives of sun.instrument.InstrumentationImpl. All but one take the receiver and the address of its Agent.
#include "gc/concurrent_unloading.h"
#include "runtime/agents/agents.h"
#include "runtime/agents/transformers.h"
#include "runtime/loading/boot_class_path.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loader_tables.h"
#include "runtime/natives/builtins.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constinit KnownField<Ref> class_to_redefine("java/lang/instrument/ClassDefinition", "mClass");

Agent& agent_at(int64_t address) { return *from_slot<Agent*>(address); }

// An agent that declares this must be told so, or it could not even add its transformers.
bool supports_retransformation(Thread& /*self*/, Ref /*receiver*/, int64_t agent) {
  return agent_at(agent).can_retransform;
}

// No loaded class is, which is how the interface lets an agent find out and go on.
bool is_modifiable_class(Thread& /*self*/) { return false; }

Thrown refuse_to_modify(Thread& self, std::string_view verb, Ref mirror) {
  if (!mirror) return throw_new(self, kNullPointerException);
  return throw_new(self, "java/lang/instrument/UnmodifiableClassException", "Weft cannot {} a class that is loaded: {}",
                   verb, class_of_mirror(mirror)->external_name());
}

// The library passes no empty array to these two.
Result<> retransform_classes(Thread& self, Ref /*receiver*/, int64_t /*agent*/, Ref classes) {
  return refuse_to_modify(self, "retransform", load_element<Ref>(classes, 0));
}

Result<> redefine_classes(Thread& self, Ref /*receiver*/, int64_t /*agent*/, Ref definitions) {
  return refuse_to_modify(self, "redefine", class_to_redefine.get(load_element<Ref>(definitions, 0)));
}

template <bool kRetransforms>
void note_transformers(Thread& /*self*/, Ref /*receiver*/, int64_t agent, bool has_any) {
  set_has_transformers(agent_at(agent), kRetransforms, has_any);
}

void note_native_prefixes(Thread& /*self*/, Ref /*receiver*/, int64_t agent, Ref strings, bool retransforms) {
  std::vector<std::string> prefixes;
  for (int32_t i = 0; i < array_length(strings); ++i) {
    Ref prefix = load_element<Ref>(strings, i);
    if (prefix && string_length(prefix) > 0) prefixes.push_back(to_utf8(prefix));
  }
  set_native_prefixes(agent_at(agent), retransforms, std::move(prefixes));
}

Result<Ref> list_loaded_classes(Thread& self, FunctionRef<bool(const Class&)> is_wanted) {
  HandleScope scope(self);
  std::vector<Ref*> mirrors;
  LoaderData::for_each([&](LoaderData& data) {
    if (data.is_condemned()) return;
    // Pairs with the release that links a class in, which by then has its mirror.
    for (Class* klass = data.classes.load_acquire(); klass; klass = klass->next_in_loader) {
      if (!klass->is_primitive() && revive(*klass) && is_wanted(*klass)) mirrors.push_back(scope.add(klass->mirror()));
    }
  });
  Ref array = TRY(new_object_array(self, *class_class.if_loaded(), static_cast<int32_t>(mirrors.size())));
  for (size_t i = 0; i < mirrors.size(); ++i) store_element<Ref>(array, i, *mirrors[i]);
  return array;
}

Result<Ref> all_loaded_classes(Thread& self) {
  return list_loaded_classes(self, [](const Class&) { return true; });
}

Result<Ref> initiated_classes(Thread& self, Ref /*receiver*/, int64_t /*agent*/, Ref loader) {
  LoaderData& initiating = loader_data_of(loader);
  return list_loaded_classes(
      self, [&](const Class& klass) { return find_loaded_class(initiating, klass.name->view()) == &klass; });
}

int64_t size_of_object(Thread& /*self*/, Ref /*receiver*/, int64_t /*agent*/, Ref object) {
  return static_cast<int64_t>(object_size(object, *object->klass()));
}

Result<> append_to_loader_search(Thread& self, Ref /*receiver*/, int64_t /*agent*/, Ref jar, bool is_boot) {
  if (!is_boot) return append_to_system_class_path(self, to_utf8(jar));
  append_to_boot_class_path(self, to_utf8(jar));
  return {};
}

Result<> load_launcher_agent(Thread& self, Ref jar) { return start_launcher_agent(self, to_utf8(jar)); }

// jarFile is only for the warning about an agent that a tool has loaded.
const BuiltinClass kInstrumentationBuiltins(
    kInstrumentationImpl,
    {
        builtin<supports_retransformation>("isRetransformClassesSupported0", "(J)Z"),
        builtin<is_modifiable_class>("isModifiableClass0", "(JLjava/lang/Class;)Z"),
        builtin<retransform_classes>("retransformClasses0", "(J[Ljava/lang/Class;)V"),
        builtin<redefine_classes>("redefineClasses0", "(J[Ljava/lang/instrument/ClassDefinition;)V"),
        builtin<note_transformers<false>>("setHasTransformers", "(JZ)V"),
        builtin<note_transformers<true>>("setHasRetransformableTransformers", "(JZ)V"),
        builtin<note_native_prefixes>("setNativeMethodPrefixes", "(J[Ljava/lang/String;Z)V"),
        builtin<all_loaded_classes>("getAllLoadedClasses0", "(J)[Ljava/lang/Class;"),
        builtin<initiated_classes>("getInitiatedClasses0", "(JLjava/lang/ClassLoader;)[Ljava/lang/Class;"),
        builtin<size_of_object>("getObjectSize0", "(JLjava/lang/Object;)J"),
        builtin<append_to_loader_search>("appendToClassLoaderSearch0", "(JLjava/lang/String;Z)V"),
        builtin<load_launcher_agent>("loadAgent0", "(Ljava/lang/String;)V"),
    });

}  // namespace
}  // namespace weft
