#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/mapped_file.h"

namespace weft {

// The JDK's lib/modules, through libjimage. Thread-safe.
class RuntimeImage {
 public:
  // Null, with the reason in `error`, if it cannot be used.
  static std::unique_ptr<RuntimeImage> open(const std::string& path, std::string& error);

  // A resource that is stored uncompressed is returned in place, for as long as this lasts. Any other is put in `copy`.
  std::optional<std::span<const uint8_t>> read(const std::string& module, const std::string& name,
                                               std::vector<uint8_t>& copy) const;

 private:
  explicit RuntimeImage(const std::string& path) : file_(path) {}
  std::span<const uint8_t> find_in_place(uint64_t location, uint64_t size) const;

  MappedFile file_;
  void* image_ = nullptr;
  int64_t (*find_resource_)(void* image, const char* module, const char* version, const char* name,
                            int64_t* size) = nullptr;
  int64_t (*get_resource_)(void* image, int64_t location, char* buffer, int64_t size) = nullptr;
};

}  // namespace weft
