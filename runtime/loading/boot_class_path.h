// Where the boot loader finds class files: a module's patches, then the runtime image or the exploded modules; for the
// unnamed module, -Xbootclasspath/a.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/loading/modules.h"
#include "threads/thread.h"

namespace weft {

// Returns false with the reason in `error`.
bool open_boot_class_path(std::string& error);
// For an agent, while the VM runs. A safepoint.
void append_to_boot_class_path(Thread& self, std::string_view path);

struct BootClassFile {
  Bytes bytes;
  std::vector<uint8_t> storage;  // Empty if `bytes` last as long as the VM.
  const char* path_entry;        // The folder or jar, or null for the runtime image. Lasts as long as the VM.
};

// A safepoint.
std::optional<BootClassFile> find_boot_class_file(Thread& self, const Module& module, std::string_view class_name);

}  // namespace weft
