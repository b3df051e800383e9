#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace weft {

// A whole regular file, read-only.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;

  bool exists() const { return exists_; }
  std::span<const uint8_t> bytes() const { return bytes_; }

 private:
  bool exists_ = false;
  std::span<const uint8_t> bytes_;
};

}  // namespace weft
