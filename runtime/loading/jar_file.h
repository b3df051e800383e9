#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/mapped_file.h"

namespace weft {

// Reads untrusted bytes, which must outlive it. If they are no archive it has no entries. Thread-safe.
class ZipArchive {
 public:
  explicit ZipArchive(std::span<const uint8_t> bytes);
  // Empty if there is no such entry, or if it is damaged.
  std::optional<std::vector<uint8_t>> read(std::string_view name) const;

 private:
  struct Entry {
    uint16_t method;
    uint32_t checksum;
    uint64_t size, stored_size, header_position;
  };

  void read_directory(size_t end_record);

  std::span<const uint8_t> bytes_;
  std::span<const uint8_t> archive_;  // Without whatever stands before it, such as a script.
  std::unordered_map<std::string_view, Entry> entries_;
};

// A zip archive on the boot class path. One that is missing has no entries.
class JarFile {
 public:
  explicit JarFile(const std::string& path) : file_(path), archive_(file_.bytes()) {}
  std::optional<std::vector<uint8_t>> read(std::string_view name) const { return archive_.read(name); }

 private:
  MappedFile file_;
  ZipArchive archive_;
};

}  // namespace weft
