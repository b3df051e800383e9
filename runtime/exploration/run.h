// One execution of a whole program, and what its threads have in common.
//
// It has a *prefix* that is the same for every seed: from boot until the program first starts a thread or changes the
// world outside. There the runs *part*. A server forks for each, and a replay simply goes on, so both do the same.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "runtime/exploration/descriptors.h"
#include "runtime/exploration/explored_monitors.h"
#include "runtime/exploration/journal.h"
#include "runtime/exploration/native_calls.h"
#include "runtime/exploration/scheduler.h"
#include "runtime/exploration/store_history.h"
#include "runtime/model/frame_reader.h"

namespace weft::exploration {

// Whose code makes an access.
enum class Origin : uint8_t {
  kApplication,
  kWrapper,     // Atomics, variable handles and Unsafe, which act for their caller.
  kConcurrent,  // The rest of java.util.concurrent.
  kLibrary,
  kValues,  // Strings, boxes and the like, whose plain accesses are not worth a step.
};

class Run {
 public:
  Run();

  bool has_parted() const { return has_parted_; }
  bool is_forked() const { return is_forked_; }
  void part();
  Origin origin_of(const Class& klass);
  void name_outside_input(Thread& self, std::string_view subject);

  // When the collector runs depends on the clock, and on the size of every string that names a file. So its own
  // collections clear no reference unless memory runs out, and those that do are made here, by the application's work.
  void note_work(size_t bytes) { work_since_collection_ += bytes; }
  // Safepoints.
  void collect_if_due(Thread& self);
  void collect_as_asked(Thread& self);

  // These end the process.
  [[noreturn]] void end_with_status(int status);
  [[noreturn]] void end_in_standstill(Standstill standstill);
  // The verdict is the same for two runs that fail in the same way.
  [[noreturn]] void end(std::string_view verdict, int status);

  Chooser chooser;
  Scheduler scheduler{chooser, [this](Standstill standstill) { end_in_standstill(standstill); }};
  model::ObjectNames names{true};
  model::ModelHeap heap{names};
  model::FrameReader frames{names};
  StoreHistory history{names, heap};
  Journal journal;
  ExploredMonitors monitors{scheduler};
  Descriptors descriptors{scheduler};
  // Weak handles, by id. They serve only for printing, so a forked run has none.
  std::map<int64_t, Ref*> virtual_threads;
  // Naming an object gives its header a hash, so the program is given others.
  std::unordered_map<model::ObjectName, int32_t> identity_hashes;
  std::unordered_map<const Method*, NativeCall> native_calls;
  uint64_t stale_loads = 0;
  bool has_entered_application = false;

 private:
  static Origin origin_in_library(const Class& klass);
  void collect(Thread& self);

  model::AnswerCache<Class, Origin, origin_in_library> origins_;
  const bool collects_when_asked_;
  size_t work_since_collection_ = 0;
  std::set<std::string_view> outside_subjects_;
  bool has_parted_ = false, is_forked_ = false;
};

}  // namespace weft::exploration
