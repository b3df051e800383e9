#include "jit/perf_map.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/flags.h"

namespace weft::jit {

void add_to_perf_map(std::span<const std::byte> code, std::string_view name) {
  if (!flags.DumpPerfMap) return;
  // perf looks nowhere else. Appends of one line each do not interleave.
  static const int kFile = open(fmt::format("/tmp/perf-{}.map", getpid()).c_str(),
                                O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0644);
  if (kFile < 0) return;
  std::string line = fmt::format("{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(code.data()), code.size(), name);
  [[maybe_unused]] ssize_t written = write(kFile, line.data(), line.size());
}

}  // namespace weft::jit
