#include "runtime/tools/library_calls.h"

#include "gc/access.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/entry.h"
#include "runtime/launch/arguments.h"
#include "runtime/loading/known.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "runtime/tools/vm_description.h"

namespace weft {
namespace {

constexpr std::string_view kVmSupport = "jdk/internal/vm/VMSupport";

// Of a byte[].
Result<std::string> text_from(Result<Ref> result) {
  Ref bytes = TRY(result);
  std::string text(array_length(bytes), '\0');
  read_primitives(bytes, element_offset<int8_t>(0), text.data(), text.size());
  return text;
}

Result<std::string> call_for_text(Thread& self, std::string_view class_name, std::string_view name) {
  return text_from(call<Ref>(self, *TRY(KnownMethod(class_name, name, "()[B").get(self))));
}

// The agent's module is loaded only when it is wanted.
Result<Method*> agent_method(Thread& self, std::string_view name, std::string_view descriptor) {
  Method* load =
      TRY(KnownMethod("jdk/internal/module/Modules", "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;").get(self));
  TRY(call<Ref>(self, *load, TRY(new_string(self, "jdk.management.agent"))));
  return KnownMethod("jdk/internal/agent/Agent", name, descriptor).get(self);
}

Result<> call_agent(Thread& self, std::string_view name) { return call(self, *TRY(agent_method(self, name, "()V"))); }

Result<Ref> call_to_string(Thread& self, const Rooted& object) {
  Method* method = TRY(KnownMethod("java/lang/Object", "toString", "()Ljava/lang/String;").get(self));
  return call_virtual<Ref>(self, *method, object.get());
}

Result<> put_property(Thread& self, jobject properties, std::string_view key, std::string_view value) {
  Method* put =
      TRY(KnownMethod("java/util/Properties", "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;")
              .get(self));
  Rooted key_string(self, TRY(new_string(self, key)));
  Ref value_string = TRY(new_string(self, value));
  return call(self, *put, from_jni(properties), key_string.get(), value_string);
}

}  // namespace

Result<std::string> format_system_properties(Thread& self) {
  return call_for_text(self, kVmSupport, "serializePropertiesToByteArray");
}

Result<std::string> format_agent_properties(Thread& self) {
  return call_for_text(self, kVmSupport, "serializeAgentPropertiesToByteArray");
}

Result<std::string> dump_threads_to_file(Thread& self, std::string_view path, bool overwrites, bool as_json) {
  KnownMethod known("jdk/internal/vm/ThreadDumper", as_json ? "dumpThreadsToJson" : "dumpThreads",
                    "(Ljava/lang/String;Z)[B");
  Method* dump = TRY(known.get(self));
  return text_from(call<Ref>(self, *dump, TRY(new_string(self, path)), overwrites));
}

Result<std::string> describe_virtual_thread_scheduler(Thread& self) {
  return call_for_text(self, "jdk/internal/vm/JcmdVThreadCommands", "printScheduler");
}

Result<> run_finalization(Thread& self) {
  return call(self, *TRY(KnownMethod("java/lang/System", "runFinalization", "()V").get(self)));
}

Result<> start_agent_if_asked(Thread& self) {
  for (const auto& [name, value] : arguments().properties) {
    if (name.starts_with("com.sun.management.")) return call_agent(self, "startAgent");
  }
  return {};
}

Result<> start_local_agent(Thread& self) { return call_agent(self, "startLocalManagementAgent"); }
Result<> stop_remote_agent(Thread& self) { return call_agent(self, "stopRemoteManagementAgent"); }

Result<> start_remote_agent(Thread& self, std::string_view settings) {
  Method* start = TRY(agent_method(self, "startRemoteManagementAgent", "(Ljava/lang/String;)V"));
  return call(self, *start, TRY(new_string(self, settings)));
}

Result<std::string> describe_agent(Thread& self) {
  Ref status = TRY(call<Ref>(self, *TRY(agent_method(self, "getManagementAgentStatus", "()Ljava/lang/String;"))));
  return to_utf8(status);
}

std::string take_exception_text(Thread& self) {
  Rooted exception(self, take_exception(self));
  Result<Ref> text = call_to_string(self, exception);
  Ref string = text.ok() ? text.value() : nullptr;
  take_exception(self);
  return string ? to_utf8(string) : exception.get()->klass()->external_name();
}

JVM_EXPORT jobject JVM_InitAgentProperties(JNIEnv* env, jobject properties) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    TRY(put_property(self, properties, "sun.java.command", launch_property("sun.java.command")));
    TRY(put_property(self, properties, "sun.jvm.args", joined_vm_options()));
    TRY(put_property(self, properties, "sun.jvm.flags", ""));
    return from_jni(properties);
  });
}

}  // namespace weft
