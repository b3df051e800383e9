#pragma once

#include <sys/types.h>

#include <filesystem>

namespace weft::command {

// A new temporary folder. A second process removes it when this object ends, or this process, however that happens.
class ScratchFolder {
 public:
  // Call it before starting any thread. Throws Failure.
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  pid_t remover_;
  int lifeline_;  // The remover waits for this pipe to close.
};

}  // namespace weft::command
