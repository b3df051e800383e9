// What an agent's jar says about it; see the description of the package java.lang.instrument.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weft {

struct AgentManifest {
  std::string class_name;  // Empty if the attribute is missing.
  bool can_redefine = false, can_retransform = false, can_set_native_prefix = false;
  std::vector<std::string> boot_class_path;  // Those that exist.
};

// `class_attribute` names the agent's class. Nothing if the jar or its manifest cannot be read. Runs no Java code.
std::optional<AgentManifest> read_agent_manifest(const std::string& jar, const char* class_attribute);

}  // namespace weft
