// jdk.internal.perf.Perf. The library's own counters live in private memory: Weft publishes no hsperfdata file. It can
// map that of another VM, which is what jps and jstat do.
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <span>

#include "base/clock.h"
#include "base/mutex.h"
#include "gc/access.h"
#include "runtime/jni/direct_buffers.h"
#include "runtime/natives/builtins.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

// The counters by name. They last as long as the process, as threads may update them during exit.
class PerfCounters {
 public:
  // Zeroed memory, or null if the name is taken or there is none.
  void* create(std::string name, size_t size) {
    MutexLock lock(mutex_);
    void*& memory = counters_[std::move(name)];
    return memory ? nullptr : memory = std::calloc(1, size + 1);
  }

 private:
  Mutex mutex_;
  std::map<std::string, void*> counters_ GUARDED_BY(mutex_);
};

Result<void*> create_counter(Thread& self, Ref name, size_t size) {
  static auto* const counters = new PerfCounters;
  if (!name) return throw_new(self, kNullPointerException);
  if (void* memory = counters->create(to_utf8(name), size)) return memory;
  return throw_message(self, kIllegalArgumentException, "counter name already exists");
}

Result<Ref> create_long_counter(Thread& self, Ref, Ref name, int32_t /*variability*/, int32_t /*units*/,
                                int64_t value) {
  void* memory = TRY(create_counter(self, name, sizeof value));
  *static_cast<int64_t*>(memory) = value;
  return new_direct_buffer(self, memory, sizeof value);
}

Result<Ref> create_bytes_counter(Thread& self, Ref, Ref name, int32_t /*variability*/, int32_t /*units*/, Ref value,
                                 int32_t size) {
  if (!value) return throw_new(self, kNullPointerException);
  if (size < 0) return throw_new(self, kIllegalArgumentException);
  void* memory = TRY(create_counter(self, name, size));
  read_primitives(value, element_offset<int8_t>(0), memory, std::min(size, array_length(value)));
  return new_direct_buffer(self, memory, size);
}

// Empty on failure.
std::span<std::byte> map_counter_file(const char* path) {
  int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return {};
  struct stat status{};
  void* start = fstat(file, &status) == 0 ? mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  if (start == MAP_FAILED) return {};
  return {static_cast<std::byte*>(start), static_cast<size_t>(status.st_size)};
}

Result<Ref> attach_to_counters(Thread& self, Ref, int32_t process) {
  std::span<std::byte> mapping;
  {
    SafeRegion safe(self);
    glob_t found{};
    glob(fmt::format("/tmp/hsperfdata_*/{}", process).c_str(), 0, nullptr, &found);
    for (size_t i = 0; i < found.gl_pathc && mapping.empty(); ++i) mapping = map_counter_file(found.gl_pathv[i]);
    globfree(&found);
  }
  if (mapping.empty()) return throw_message(self, kIllegalArgumentException, "Process not found");
  Result<Ref> buffer = new_direct_buffer(self, mapping.data(), static_cast<int64_t>(mapping.size()));
  if (!buffer.ok()) munmap(mapping.data(), mapping.size());
  return buffer;
}

void detach_from_counters(Thread&, Ref, Ref buffer) {
  munmap(direct_buffer_address(buffer), direct_buffer_capacity(buffer));
}

const int64_t perf_epoch = monotonic_nanos();

int64_t ticks_since_start(Thread&, Ref) { return monotonic_nanos() - perf_epoch; }
int64_t ticks_per_second(Thread&, Ref) { return kNanosPerSecond; }

const BuiltinClass kPerfBuiltins(
    "jdk/internal/perf/Perf",
    {
        kNothingToRegister,
        builtin<create_long_counter>("createLong", "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;"),
        builtin<create_bytes_counter>("createByteArray", "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;"),
        builtin<attach_to_counters>("attach0", "(I)Ljava/nio/ByteBuffer;"),
        builtin<detach_from_counters>("detach", "(Ljava/nio/ByteBuffer;)V"),
        builtin<ticks_since_start>("highResCounter", "()J"),
        builtin<ticks_per_second>("highResFrequency", "()J"),
    });

}  // namespace
}  // namespace weft
