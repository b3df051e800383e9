#include "runtime/agents/agents.h"

#include <unistd.h>

#include <cstdlib>

#include "base/log.h"
#include "runtime/agents/manifest.h"
#include "runtime/agents/transformers.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/entry.h"
#include "runtime/loading/boot_class_path.h"
#include "runtime/loading/known.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constexpr std::string_view kCallsAgentMain = "(Ljava/lang/String;Ljava/lang/String;)V";
constinit KnownMethod instrumentation_constructor(kInstrumentationImpl, "<init>", "(JZZZ)V");
constinit KnownMethod call_premain(kInstrumentationImpl, "loadClassAndCallPremain", kCallsAgentMain);
constinit KnownMethod call_agentmain(kInstrumentationImpl, "loadClassAndCallAgentmain", kCallsAgentMain);
constinit KnownMethod system_loader_for_agents("java/lang/ClassLoader", "getSystemClassLoader",
                                               "()Ljava/lang/ClassLoader;");

// One for each of Arguments::agents.
[[clang::no_destroy]] constinit std::vector<AgentManifest> premain_manifests;

[[noreturn]] void refuse_agent(std::string_view problem, std::string_view jar) {
  write_fully(STDERR_FILENO, fmt::format("{} {}\n", problem, jar));
  fail_initialization("agent library failed Agent_OnLoad: instrument");
}

Result<> run_agent(Thread& self, const AgentManifest& manifest, KnownMethod& starter,
                   const std::optional<std::string>& options) {
  Method* constructor = TRY(instrumentation_constructor.get(self));
  Method* start = TRY(starter.get(self));
  Rooted instrumentation(self, TRY(new_instance(self, *constructor->holder)));
  Agent* agent = TRY(add_agent(self, instrumentation.get(), manifest.can_retransform));
  TRY(call(self, *constructor, instrumentation.get(), reinterpret_cast<int64_t>(agent), manifest.can_redefine,
           manifest.can_set_native_prefix, false));
  Rooted class_name(self, TRY(new_string(self, manifest.class_name)));
  Ref text = options ? TRY(new_string(self, *options)) : nullptr;
  return call(self, *start, instrumentation.get(), class_name.get(), text);
}

[[noreturn]] void fail_agent(Thread& self, const char* message) {
  self.enter_safe_region();
  env_of(self)->ExceptionDescribe();
  env_of(self)->FatalError(message);
  std::abort();
}

}  // namespace

void prepare_agents(Arguments& parsed) {
  premain_manifests.clear();
  for (const AgentOption& agent : parsed.agents) {
    std::optional<AgentManifest> manifest = read_agent_manifest(agent.jar, "Premain-Class");
    if (!manifest) refuse_agent("Error opening zip file or JAR manifest missing :", agent.jar);
    if (manifest->class_name.empty()) refuse_agent("Failed to find Premain-Class manifest attribute in", agent.jar);
    for (const std::string& path : manifest->boot_class_path) parsed.boot_class_path.push_back(path);
    premain_manifests.push_back(std::move(*manifest));
  }
}

void start_agents(Thread& self) {
  for (size_t i = 0; i < premain_manifests.size(); ++i) {
    const AgentOption& agent = arguments().agents[i];
    if (!append_to_system_class_path(self, agent.jar).ok())
      fail_agent(self, "processing of -javaagent failed, appending to system class path failed");
    if (!run_agent(self, premain_manifests[i], call_premain, agent.options).ok())
      fail_agent(self, "processing of -javaagent failed, processJavaStart failed");
  }
}

Result<> start_launcher_agent(Thread& self, const std::string& jar) {
  std::optional<AgentManifest> manifest;
  {
    SafeRegion safe(self);
    manifest = read_agent_manifest(jar, "Launcher-Agent-Class");
  }
  if (!manifest || manifest->class_name.empty()) return throw_message(self, kInternalError, "agent load failed");
  for (const std::string& path : manifest->boot_class_path) append_to_boot_class_path(self, path);
  if (run_agent(self, *manifest, call_agentmain, "").ok()) return {};
  // The launcher only says that the agent has failed.
  {
    SafeRegion safe(self);
    env_of(self)->ExceptionDescribe();
  }
  return throw_message(self, kInternalError, "agent load failed");
}

Result<> append_to_system_class_path(Thread& self, std::string_view jar) {
  Rooted loader(self, TRY(call<Ref>(self, *TRY(system_loader_for_agents.get(self)))));
  Class& loader_class = *loader.get()->klass();
  Method* append =
      lookup_method(loader_class, intern("appendToClassPathForInstrumentation"), intern("(Ljava/lang/String;)V"));
  if (!append || append->is_static()) {
    return throw_new(self, kUnsupportedOperationException,
                     "Unable to add {} to system class path - {} does not define appendToClassPathForInstrumentation",
                     jar, loader_class.external_name());
  }
  Ref path = TRY(new_string(self, jar));
  return call(self, *append, loader.get(), path);
}

}  // namespace weft
