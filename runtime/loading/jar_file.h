#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/mapped_file.h"

namespace weft {

// A zip archive on the boot class path. One that is missing or damaged has no entries. Thread-safe.
class JarFile {
 public:
  explicit JarFile(const std::string& path);
  // Empty if there is no such entry, or if it is damaged.
  std::optional<std::vector<uint8_t>> read(std::string_view name) const;

 private:
  struct Entry {
    uint16_t method;
    uint32_t checksum, stored_size, size;
    uint64_t header_position;
  };

  void read_directory(size_t end_record);

  MappedFile file_;
  std::unordered_map<std::string_view, Entry> entries_;
};

}  // namespace weft
