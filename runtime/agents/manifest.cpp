#include "runtime/agents/manifest.h"

#include <fmt/core.h>
#include <strings.h>
#include <unistd.h>

#include <charconv>
#include <climits>
#include <cstdlib>

#include "base/log.h"
#include "base/mutex.h"
#include "base/text.h"
#include "runtime/jni/libraries.h"

namespace weft {
namespace {

using ManifestAttributes = std::vector<std::pair<std::string, std::string>>;

// The launcher's own reader, which needs no running VM.
std::optional<ManifestAttributes> read_main_attributes(const std::string& jar) {
  using Visit = void(const char* name, const char* value, void* data);
  static auto* const iterate =
      find_library_function<int(const char*, Visit*, void*)>(open_jdk_library("jli"), "JLI_ManifestIterate");
  Visit* add = [](const char* name, const char* value, void* data) {
    static_cast<ManifestAttributes*>(data)->emplace_back(name, value);
  };
  static constinit Mutex mutex;  // The reader keeps the manifest in a static variable.
  MutexLock lock(mutex);
  ManifestAttributes attributes;
  if (!iterate || iterate(jar.c_str(), add, &attributes) != 0) return std::nullopt;
  return attributes;
}

std::string attribute_value(const ManifestAttributes& attributes, const char* wanted) {
  for (const auto& [name, value] : attributes) {
    size_t start = value.find_first_not_of(" \t");
    if (strcasecmp(name.c_str(), wanted) == 0 && start != std::string::npos)
      return value.substr(start, value.find_last_not_of(" \t") + 1 - start);
  }
  return "";
}

// The path of a URI, up to its query. Nothing if an escape is malformed.
std::optional<std::string> decode_uri_path(std::string_view text) {
  std::string path;
  for (text = text.substr(0, text.find('?')); !text.empty(); text.remove_prefix(1)) {
    auto byte = static_cast<uint8_t>(text[0]);
    if (byte == '%') {
      if (text.size() < 3 || std::from_chars(&text[1], &text[2] + 1, byte, 16).ptr != &text[2] + 1 || byte == 0)
        return std::nullopt;
      text.remove_prefix(2);
    }
    path += static_cast<char>(byte);
  }
  return path;
}

// A relative one starts from the folder that really holds the agent's jar.
std::vector<std::string> resolve_boot_class_path(const std::string& jar, std::string_view entries) {
  char real_path[PATH_MAX];
  std::string folder = realpath(jar.c_str(), real_path) ? real_path : jar;
  folder.erase(folder.rfind('/') + 1);
  std::vector<std::string> paths;
  for (std::string_view entry : split_text(entries, ' ')) {
    if (entry.empty()) continue;
    std::optional<std::string> path = decode_uri_path(entry);
    if (path && !path->starts_with('/')) path->insert(0, folder);
    if (!path)
      write_fully(STDERR_FILENO, fmt::format("WARNING: illegal character in Boot-Class-Path value: {}\n", entry));
    else if (access(path->c_str(), F_OK) == 0)
      paths.push_back(*path);
  }
  return paths;
}

}  // namespace

std::optional<AgentManifest> read_agent_manifest(const std::string& jar, const char* class_attribute) {
  std::optional<ManifestAttributes> attributes = read_main_attributes(jar);
  if (!attributes) return std::nullopt;
  auto is_true = [&](const char* name) { return strcasecmp(attribute_value(*attributes, name).c_str(), "true") == 0; };
  return AgentManifest{
      .class_name = attribute_value(*attributes, class_attribute),
      .can_redefine = is_true("Can-Redefine-Classes"),
      .can_retransform = is_true("Can-Retransform-Classes"),
      .can_set_native_prefix = is_true("Can-Set-Native-Method-Prefix"),
      .boot_class_path = resolve_boot_class_path(jar, attribute_value(*attributes, "Boot-Class-Path")),
  };
}

}  // namespace weft
