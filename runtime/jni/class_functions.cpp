// Finding and defining classes, and questions about types.
#include "runtime/interpreter/calls.h"
#include "runtime/jni/functions.h"
#include "runtime/loading/class_definition.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/reflection/classes.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr std::string_view kNativeLibraries = "jdk/internal/loader/NativeLibraries";

constinit KnownMethod class_loading_library(kNativeLibraries, "getFromClass", "()Ljava/lang/Class;");
constinit KnownMethod get_system_class_loader("java/lang/ClassLoader", "getSystemClassLoader",
                                              "()Ljava/lang/ClassLoader;");
constinit KnownField<Ref> module_of_mirror("java/lang/Class", "module");

// That of the native method's class; in JNI_OnLoad, that of the class loading the library; else the system loader.
Result<LoaderData*> loader_for_native_code(Thread& self) {
  Class* context = nullptr;
  walk_activations(self, [&](Method& method, uint32_t) {
    context = method.holder;
    return false;
  });
  if (!context) return &loader_data_of(TRY(call<Ref>(self, *TRY(get_system_class_loader.get(self)))));
  if (context->name->view() == kNativeLibraries && !context->loader_data->loader()) {
    Ref mirror = TRY(call<Ref>(self, *TRY(class_loading_library.get(self))));
    if (!mirror) return &boot_loader_data();  // JNI_OnUnload: the library's loader is gone.
    context = class_of_mirror(mirror);
  }
  return &loader_data_of(context->loader_data->loader());
}

jclass find_jni_class(JNIEnv* env, const char* name) {
  return in_jni(env, [&](Thread& self) -> Result<Class*> {
    if (!name) return throw_message(self, kNoClassDefFoundError, "No class name given");
    std::string_view wanted = name;
    // Existing libraries pass a class's descriptor, which other VMs accept.
    if (wanted.starts_with('L') && wanted.ends_with(';')) wanted = wanted.substr(1, wanted.size() - 2);
    Class* klass = TRY(load_class(self, *TRY(loader_for_native_code(self)), wanted));
    TRY(initialize_class(self, *klass));
    return klass;
  });
}

jclass define_jni_class(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes, jsize length) {
  return in_jni(env, [&](Thread& self) -> Result<Class*> {
    if (length < 0) return throw_message(self, kClassFormatError, "Truncated class file");
    ClassDefinition definition;
    if (name) definition.name = name;
    definition.bytes = {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)};
    return define_class(self, loader_data_of(from_jni(loader)), definition);
  });
}

jclass jni_superclass(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread&) { return reflected_superclass(*class_from_jni(mirror)); });
}

jboolean jni_is_assignable(JNIEnv* env, jclass from, jclass to) {
  return in_vm(env, [&](Thread&) { return is_assignable(*class_from_jni(from), *class_from_jni(to)); });
}

jclass jni_class_of(JNIEnv* env, jobject object) {
  return in_vm(env, [&](Thread&) { return from_jni(object)->klass(); });
}

jboolean jni_is_instance(JNIEnv* env, jobject handle, jclass mirror) {
  return in_vm(env, [&](Thread&) {
    Ref object = from_jni(handle);
    return !object || is_assignable(*object->klass(), *class_from_jni(mirror));
  });
}

jobject jni_module_of(JNIEnv* env, jclass handle) {
  return in_jni(env, [&](Thread& self) -> Result<Ref> {
    Ref mirror = from_jni(handle);
    if (!mirror) return throw_message(self, kNullPointerException, "class is null");
    if (!class_class.is_instance(mirror)) return throw_message(self, kIllegalArgumentException, "Invalid class");
    return module_of_mirror.get(mirror);
  });
}

}  // namespace

void add_class_functions(JNINativeInterface_& table) {
  table.FindClass = find_jni_class;
  table.DefineClass = define_jni_class;
  table.GetSuperclass = jni_superclass;
  table.IsAssignableFrom = jni_is_assignable;
  table.GetObjectClass = jni_class_of;
  table.IsInstanceOf = jni_is_instance;
  table.GetModule = jni_module_of;
}

}  // namespace weft
