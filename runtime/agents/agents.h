// Java agents: -javaagent and Launcher-Agent-Class. The VM implements the natives of the library's
// InstrumentationImpl itself, so there is no JVMTI. Classes are transformed as they load, and never afterwards.
#pragma once

#include "runtime/launch/arguments.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Whether the options name any. One from Launcher-Agent-Class comes later, when the VM is up.
inline bool has_agents() { return !arguments().agents.empty(); }

// Reads the manifests of `parsed.agents`, and extends the boot class path as they ask. A bad jar ends the process.
void prepare_agents(Arguments& parsed);
// Runs each premain, once there is a system class loader. A failure ends the process.
void start_agents(Thread& self);
// Runs the agentmain of the executable jar. A safepoint.
Result<> start_launcher_agent(Thread& self, const std::string& jar);

// A safepoint.
Result<> append_to_system_class_path(Thread& self, std::string_view jar);

}  // namespace weft
