#include "runtime/jni/native_lookup.h"

#include "objects/loader_data.h"
#include "runtime/agents/transformers.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/libraries.h"
#include "runtime/loading/known.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownMethod loader_find_native(
    "java/lang/ClassLoader", "findNative",
    "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J");

void* find_in_java_library(Thread& self, const std::string& symbol) {
  SafeRegion safe(self);  // The dynamic linker's lock may be held by a thread that is loading a library.
  return find_library_symbol(java_library(), symbol.c_str());
}

Result<void*> find_in_loaded_libraries(Thread& self, const Method& method, const std::string& symbol) {
  Method* find_native = TRY(loader_find_native.get(self));
  Rooted symbol_string(self, TRY(new_string(self, symbol)));
  Ref name = TRY(new_string(self, method.name->view()));
  const Class& holder = *method.holder;
  return call<void*>(self, *find_native, holder.loader_data->loader(), holder.mirror(), symbol_string.get(), name);
}

Result<void*> find_function_named_for(Thread& self, const Method& method) {
  std::string_view class_name = method.holder->name->view();
  const std::string symbols[] = {short_native_name(class_name, method.name->view()),
                                 long_native_name(class_name, method.name->view(), method.descriptor->view())};
  // libjava comes first for both names, as it serves classes long before ClassLoader can run.
  if (!method.holder->loader_data->loader()) {
    for (const std::string& symbol : symbols) {
      if (void* function = find_in_java_library(self, symbol)) return function;
    }
  }
  for (const std::string& symbol : symbols) {
    if (symbol.empty()) continue;
    if (void* function = TRY(find_in_loaded_libraries(self, method, symbol))) return function;
  }
  return nullptr;
}

}  // namespace

Result<void*> link_native_method(Thread& self, Method& method) {
  // Instructions never call these as declared, but reflection and JNI can.
  if (is_signature_polymorphic(method))
    return throw_new(self, kUnsupportedOperationException, "cannot reflectively invoke {}",
                     method.holder->external_name());
  void* function = TRY(find_function_named_for(self, method));
  if (const Method* wrapper = function ? nullptr : wrapper_of_native(method))
    function = TRY(find_function_named_for(self, *wrapper));
  if (function) return method.native_function.publish(function);
  return throw_new(self, kUnsatisfiedLinkError, "'{}'", describe_method(method));
}

}  // namespace weft
