#include "runtime/jni/functions.h"
#include "runtime/launch/vm.h"

namespace weft {
namespace {

JNINativeInterface_ make_function_table() {
  JNINativeInterface_ table{};
  table.GetVersion = [](JNIEnv*) -> jint { return JNI_VERSION_24; };
  table.GetJavaVM = [](JNIEnv*, JavaVM** vm) -> jint {
    *vm = java_vm();
    return JNI_OK;
  };
  add_array_functions(table);
  add_call_functions(table);
  add_class_functions(table);
  add_exception_functions(table);
  add_member_functions(table);
  add_object_functions(table);
  add_reference_functions(table);
  add_string_functions(table);
  return table;
}

}  // namespace

const JNINativeInterface_* jni_function_table() {
  static const JNINativeInterface_ table = make_function_table();
  return &table;
}

}  // namespace weft
