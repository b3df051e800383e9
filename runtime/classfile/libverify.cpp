// Verification by type inference (JVMS 4.10.2) is the JDK's libverify.
#include "runtime/classfile/libverify.h"

#include <algorithm>

#include "runtime/classfile/libverify_queries.h"
#include "runtime/jni/entry.h"
#include "runtime/jni/libraries.h"
#include "runtime/support/exceptions.h"

namespace weft {

Result<> verify_by_inference(Thread& self, Class& klass) {
  static auto* const verify = find_library_function<LibverifyEntry>(open_jdk_library("verify"), kLibverifyEntryName);
  if (!verify) return throw_message(self, kVerifyError, "Could not link verifier");

  std::string message(klass.name->length + 1024, '\0');
  HandleScope scope(self);
  auto mirror = static_cast<jclass>(to_jni(self, klass.mirror()));
  jboolean verdict;
  {
    SafeRegion native(self);
    verdict = verify(env_of(self), mirror, message.data(), static_cast<jint>(message.size()), klass.major_version);
  }
  if (self.pending_exception) return Thrown{};
  if (verdict == kAccepted) return {};
  message.resize(std::min(message.find('\0'), message.size()));
  return throw_message(self,
                       verdict == kOutOfNativeMemory ? kOutOfMemoryError
                       : verdict == kBadFormat       ? kClassFormatError
                                                     : kVerifyError,
                       message);
}

// libverify holds the class, and what it asks about never changes, so only finding the class needs the VM.
Class& inspected_class(JNIEnv* env, jclass mirror) {
  ScopedVmEntry entry(thread_of(env));
  return *class_from_jni(mirror);
}

// Symbols are made in the Running state, so that no unloading overlaps.
const Symbol* inspected_symbol(JNIEnv* env, const Class& klass, uint16_t index) {
  ScopedVmEntry entry(thread_of(env));
  return klass.pool->symbol_at(index);
}

}  // namespace weft
