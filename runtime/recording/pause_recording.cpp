#include "runtime/recording/pause_recording.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <iterator>

#include "base/flags.h"
#include "base/text.h"
#include "base/units.h"
#include "gc/pause_log.h"
#include "objects/class.h"
#include "objects/method.h"
#include "runtime/recording/line_queue.h"
#include "threads/hold_ups.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr size_t kQueueCapacity = 4 * kMiB;
constexpr useconds_t kMicrosBetweenWrites = 50'000;
constexpr int64_t kNanosBetweenMaps = 10 * kNanosPerMilli;
// Nobody asks who was held up, or late, for less than this, and finding out could take as long as the wait.
constexpr int64_t kShortestNamedNanos = 20'000;
constexpr size_t kLongestName = 256;
constexpr int kLateFrames = 4;

// The program's own text, kept from ending its field or its line.
std::string as_field(std::string_view text) {
  std::string field;
  for (char letter : text.substr(0, kLongestName)) {
    if (letter == '\t' || letter == '\n')
      field += letter == '\t' ? "\\t" : "\\n";
    else
      field += letter;
  }
  return field;
}

std::string kernel_name_of(int native_id) {
  std::string name = read_text_file(fmt::format("/proc/self/task/{}/comm", native_id)).value_or("");
  if (!name.empty()) name.pop_back();
  return name;
}

bool is_on_collector_thread() {
  char name[16] = {};
  prctl(PR_GET_NAME, name);
  return std::string_view(name).starts_with("GC ");
}

std::string_view line_name_of(HoldUpKind kind) {
  switch (kind) {
    case HoldUpKind::kHandshake: return "handshake";
    case HoldUpKind::kAllocationStall: return "stall";
    case HoldUpKind::kAssist: return "assist";
  }
  fatal("unknown kind");
}

class PauseRecording final : public HoldUpRecorder {
 public:
  explicit PauseRecording(int file) : queue_(file, kQueueCapacity) {
    add_line("collector\t{}\n", flags.UseZGC          ? "Z"
                                : flags.UseSerialGC   ? "Serial"
                                : flags.UseParallelGC ? "Parallel"
                                                      : "G1");
  }

  void write_out() { queue_.write_out(); }

  void add_hold_up(Thread& self, HoldUpKind kind, std::string_view cause, HoldUpTimes times) override {
    // A thread may find that the requests it was told of have been served.
    if (!self.carrier_object || cause.empty()) return;
    const int64_t nanos = times.end - times.start;
    add_line("{}\t{}\t{}\t{}\t{}\t{}\n", line_name_of(kind), times.start, nanos, times.cpu_nanos, cause,
             nanos >= kShortestNamedNanos ? as_field(java_name_of_thread(self)) : "");
  }

  void set_late_thread(Thread& late, int64_t nanos) override {
    if (nanos < kShortestNamedNanos) return;
    late_id_ = late.native_id;
    late_nanos_ = nanos;
    late_name_ = as_field(java_name_of_thread(late));
    int frames = 0;
    walk_activations(late, [&](Method& method, uint32_t bci) {
      if (method.is_hidden) return true;
      late_frames_ += '\t' + as_field(method.holder->external_name()) + '.' + as_field(method.name->view());
      if (const int line = method.line_at(bci); line >= 0) late_frames_ += fmt::format(":{}", line);
      return ++frames < kLateFrames;
    });
  }

  // One safepoint may run a young collection and then a full one.
  void set_collection(std::string_view name, std::string_view kind, std::string_view cause) override {
    if (!title_.empty()) title_ += ", ";
    title_ += name;
    for (std::string_view detail : {kind, cause}) {
      if (!detail.empty()) title_.append(" (").append(detail).append(")");
    }
  }

  void add_phase(SafepointPhase phase) override {
    fmt::format_to(std::back_inserter(phases_), "phase\t{}\t{}\n", phase.nanos, phase.name);
  }

  void end_safepoint(const SafepointReport& report) override {
    std::string late;
    if (late_nanos_ != 0) {
      late = fmt::format("late\t{}\t{}{}\n", late_nanos_,
                         late_name_.empty() ? as_field(kernel_name_of(late_id_)) : late_name_, late_frames_);
    }
    // The time of the collector's own threads is counted from outside.
    const bool is_collector_time = !title_.empty() && !is_on_collector_thread();
    add_line("{}{}safepoint\t{}\t{}\t{}\t{}\t{}\t{}\n", late, phases_, report.start, report.end - report.start,
             is_collector_time ? report.cpu_nanos : 0, title_.empty() ? report.name : title_,
             report.reached - report.start, report.end - report.done);
    late_nanos_ = 0;
    for (std::string* text : {&late_frames_, &title_, &phases_}) text->clear();
  }

  void add_occupancy(size_t used, size_t committed) override {
    add_line("heap\t{}\t{}\t{}\n", monotonic_nanos(), used, committed);
  }

  // Relaxed: it only paces the maps.
  bool wants_region_map() override {
    const int64_t now = monotonic_nanos();
    int64_t due = next_map_.load(std::memory_order_relaxed);
    return now >= due && next_map_.compare_exchange_strong(due, now + kNanosBetweenMaps, std::memory_order_relaxed);
  }

  void add_region_map(size_t cell_bytes, std::string_view cells) override {
    add_line("regions\t{}\t{}\t{}\n", monotonic_nanos(), cell_bytes, cells);
  }

 private:
  template <typename... Values>
  void add_line(fmt::format_string<Values...> format, Values&&... values) {
    fmt::memory_buffer line;
    fmt::format_to(std::back_inserter(line), format, std::forward<Values>(values)...);
    queue_.add({line.data(), line.size()});
  }

  LineQueue queue_;
  std::atomic<int64_t> next_map_ = 0;
  // Of the safepoint in progress, under the safepoint lock.
  int late_id_ = 0;
  int64_t late_nanos_ = 0;
  std::string late_name_, late_frames_, title_, phases_;
};

void write_out_recording() { static_cast<PauseRecording*>(hold_up_recorder)->write_out(); }

void* keep_writing_recording(void*) {
  pthread_setname_np(pthread_self(), "Pause Recorder");
  for (;;) {
    write_out_recording();
    usleep(kMicrosBetweenWrites);
  }
}

}  // namespace

bool start_pause_recording(const char* path, std::string& error) {
  const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  int fault = errno;
  if (file >= 0) {
    hold_up_recorder = new PauseRecording(file);  // Daemon threads report while the process exits.
    std::atexit(write_out_recording);
    pthread_t writer{};
    fault = pthread_create(&writer, nullptr, keep_writing_recording, nullptr);
    if (fault == 0) return pthread_detach(writer) == 0;
  }
  error = fmt::format("Could not record pauses in {}: {}", path, std::strerror(fault));
  return false;
}

}  // namespace weft
