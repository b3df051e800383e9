#include "runtime/tools/heap_dump.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "gc/heap.h"
#include "runtime/management/options.h"
#include "runtime/support/exceptions.h"
#include "runtime/tools/hprof_heap.h"
#include "threads/handshake.h"
#include "threads/safe_mutex.h"

namespace weft {
namespace {

constinit SafeMutex error_dump_mutex;
constinit bool has_dumped_for_error GUARDED_BY(error_dump_mutex) = false;

// Always a new file: an old one may be open, or readable, to others. Gives minus errno on failure.
int create_dump_file(Thread& self, const HeapDumpRequest& request) {
  SafeRegion safe(self);
  struct stat status{};
  if (request.overwrites && lstat(request.path.c_str(), &status) == 0 && S_ISREG(status.st_mode))
    unlink(request.path.c_str());
  const int file = open(request.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return file < 0 ? -errno : file;
}

std::string error_dump_path(const Flags& options) {
  std::string name = fmt::format("java_pid{}.hprof{}", getpid(), options.HeapDumpGzipLevel > 0 ? ".gz" : "");
  const std::string given = expand_file_name(options.HeapDumpPath ? options.HeapDumpPath : "");
  if (given.empty()) return name;
  struct stat status{};
  const bool is_folder = stat(given.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
  return is_folder ? fmt::format("{}{}{}", given, given.ends_with('/') ? "" : "/", name) : given;
}

void announce(Thread& self, std::string_view text) {
  SafeRegion safe(self);
  write_fully(STDOUT_FILENO, text);
}

struct HeapDumpOutcome {
  bool is_written;
  std::string message;
};

HeapDumpOutcome write_dump_file(Thread& self, const HeapDumpRequest& request) {
  const int64_t start = monotonic_nanos();
  const int file = create_dump_file(self, request);
  if (file < 0) return {false, fmt::format("Unable to create {}: {}", request.path, strerrordesc_np(-file))};
  if (request.collects_first) the_heap->collect(self, CollectionCause::kExplicit);
  HprofWriter writer(file, request.gzip_level);
  size_t cut_arrays = 0;
  at_safepoint(self, "HeapDumper", [&] { cut_arrays = write_heap(writer); });

  SafeRegion safe(self);
  if (const int error = writer.finish()) {
    unlink(request.path.c_str());
    return {false, fmt::format("Unable to write {}: {}", request.path, strerrordesc_np(error))};
  }
  struct stat status{};
  stat(request.path.c_str(), &status);
  const double seconds = static_cast<double>(monotonic_nanos() - start) / kNanosPerSecond;
  return {true, fmt::format("{}Heap dump file created [{} bytes in {:.3f} secs]",
                            cut_arrays == 0 ? "" : fmt::format("Arrays cut to the format's 4 GiB: {}\n", cut_arrays),
                            status.st_size, seconds)};
}

}  // namespace

Result<std::string> dump_heap(Thread& self, const HeapDumpRequest& request) {
  const HeapDumpOutcome outcome = write_dump_file(self, request);
  if (!outcome.is_written) return throw_message(self, "java/io/IOException", outcome.message);
  return fmt::format("Dumping heap to {} ...\n{}\n", request.path, outcome.message);
}

void dump_heap_if_asked(Thread& self, std::string_view error_message) {
  const Flags options = flags_in_effect();
  if (!options.HeapDumpOnOutOfMemoryError) return;
  SafeMutexLock lock(self, error_dump_mutex);
  if (std::exchange(has_dumped_for_error, true)) return;
  const HeapDumpRequest request{.path = error_dump_path(options),
                                .gzip_level = static_cast<int>(options.HeapDumpGzipLevel)};
  announce(self, fmt::format("java.lang.OutOfMemoryError: {}\nDumping heap to {} ...\n", error_message, request.path));
  announce(self, write_dump_file(self, request).message + "\n");
}

Result<int> parse_gzip_level(Thread& self, std::string_view text) {
  const int level = parse_number<int>(text).value_or(0);
  if (text.empty() || (level >= 1 && level <= 9)) return level;
  return throw_new(self, kIllegalArgumentException, "Compression level out of range (1-9): {}", text);
}

std::string expand_file_name(std::string_view pattern) {
  std::string name;
  while (!pattern.empty()) {
    if (consume_prefix(pattern, "%p")) {
      name += std::to_string(getpid());
    } else {
      name += pattern.front();
      pattern.remove_prefix(pattern.starts_with("%%") ? 2 : 1);
    }
  }
  return name;
}

}  // namespace weft
