#include "runtime/jni/entry.h"
#include "runtime/natives/builtins.h"
#include "runtime/support/copying.h"

namespace weft {
namespace {

const BuiltinClass kArrayCopyBuiltin("java/lang/System",
                                     {builtin<array_copy>("arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V")});
const BuiltinClass kCloneBuiltin("java/lang/Object", {builtin<clone_object>("clone", "()Ljava/lang/Object;")});

}  // namespace

JVM_EXPORT void JVM_ArrayCopy(JNIEnv* env, jclass, jobject source, jint source_index, jobject target, jint target_index,
                              jint length) {
  in_vm(env, [&](Thread& self) {
    (void)array_copy(self, from_jni(source), source_index, from_jni(target), target_index, length);
  });
}

}  // namespace weft
