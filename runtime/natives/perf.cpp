// jdk.internal.perf.Perf: the library's own counters, and mapping those of another VM, as jps and jstat do.
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <vector>

#include "base/clock.h"
#include "gc/access.h"
#include "runtime/jni/direct_buffers.h"
#include "runtime/jni/entry.h"
#include "runtime/natives/builtins.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "runtime/tools/perf_counters.h"
#include "runtime/tools/tool_files.h"

namespace weft {
namespace {

Result<Ref> create_counter(Thread& self, Ref name, int32_t variability, int32_t units, bool is_text,
                           std::span<const char> value) {
  if (!name) return throw_new(self, kNullPointerException);
  const auto kind = static_cast<PerfVariability>(variability);
  const bool is_known = variability >= 1 && variability <= static_cast<int32_t>(PerfVariability::kVariable) &&
                        units >= 1 && units <= static_cast<int32_t>(PerfUnits::kHertz);
  // Readers refuse the whole file over one such entry.
  if (!is_known ||
      (is_text && (static_cast<PerfUnits>(units) != PerfUnits::kText || kind == PerfVariability::kMonotonic)))
    return throw_message(self, kIllegalArgumentException, "invalid units or variability");
  void* memory = create_library_counter(to_utf8(name), static_cast<PerfUnits>(units), kind, is_text, value);
  if (!memory) return throw_message(self, kIllegalArgumentException, "counter name already exists");
  return new_direct_buffer(self, memory, std::ssize(value));
}

Result<Ref> create_long_counter(Thread& self, Ref, Ref name, int32_t variability, int32_t units, int64_t value) {
  return create_counter(self, name, variability, units, false, {reinterpret_cast<const char*>(&value), sizeof value});
}

Result<Ref> create_bytes_counter(Thread& self, Ref, Ref name, int32_t variability, int32_t units, Ref value,
                                 int32_t size) {
  if (!value) return throw_new(self, kNullPointerException);
  if (size < 0) return throw_new(self, kIllegalArgumentException);
  std::vector<char> bytes(size);
  read_primitives(value, element_offset<int8_t>(0), bytes.data(), std::min(size, array_length(value)));
  return create_counter(self, name, variability, units, true, bytes);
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
  if (process == 0) process = getpid();
  if (process == getpid()) publish_perf_counters(self);
  std::span<std::byte> mapping;
  {
    SafeRegion safe(self);
    glob_t found{};
    glob(fmt::format("{}/hsperfdata_*/{}", kToolFolder, process).c_str(), 0, nullptr, &found);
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

// Whoever asks is about to look for VMs there, and should find this one and no dead ones.
JVM_EXPORT jstring JVM_GetTemporaryDirectory(JNIEnv* env) {
  remove_files_of_dead_vms(true);
  in_vm(env, publish_perf_counters);
  return env->NewStringUTF(kToolFolder);
}

}  // namespace weft
