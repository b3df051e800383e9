#include "runtime/management/counters.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/mutex.h"
#include "objects/class.h"
#include "objects/loader_data.h"
#include "objects/symbol.h"

namespace weft {
namespace {

constinit thread_local int class_loading_depth = 0;

constinit Mutex compilation_notes_mutex;
[[clang::no_destroy]] CompilationNote compilation_notes[3] GUARDED_BY(compilation_notes_mutex);

void count_unloaded_class(void* class_file_bytes) {
  vm_counters.classes_unloaded.add(1);
  vm_counters.class_bytes_unloaded.add(reinterpret_cast<intptr_t>(class_file_bytes));
}

}  // namespace

int64_t uptime_millis_at(int64_t nanos) { return (nanos - log_start_nanos()) / kNanosPerMilli; }

int64_t epoch_millis_at(int64_t nanos) {
  static const int64_t epoch_offset = epoch_nanos() - monotonic_nanos();
  return (nanos + epoch_offset) / kNanosPerMilli;
}

void count_loaded_class(LoaderData& owner, size_t class_file_bytes) {
  vm_counters.classes_loaded.add(1);
  vm_counters.class_bytes_loaded.add(static_cast<int64_t>(class_file_bytes));
  if (!owner.is_immortal()) owner.on_free(count_unloaded_class, reinterpret_cast<void*>(class_file_bytes));
}

ClassLoadingTimer::ClassLoadingTimer() : start_(class_loading_depth++ == 0 ? monotonic_nanos() : 0) {}

ClassLoadingTimer::~ClassLoadingTimer() {
  if (--class_loading_depth == 0) vm_counters.class_loading_nanos.add(monotonic_nanos() - start_);
}

void count_compilation(const Method& method, bool is_osr, CompilationOutcome outcome) {
  Counter* const by_outcome[] = {&vm_counters.compilations, &vm_counters.failed_compilations,
                                 &vm_counters.outdated_compilations};
  by_outcome[static_cast<int>(outcome)]->add(1);
  CompilationNote note{fmt::format("{} {}", method.holder->name->view(), method.name->view()),
                       is_osr ? CompilationNote::kLoop : CompilationNote::kWholeMethod, method.code.size()};
  MutexLock lock(compilation_notes_mutex);
  compilation_notes[static_cast<int>(outcome)] = std::move(note);
}

CompilationNote latest_compilation(CompilationOutcome outcome) {
  MutexLock lock(compilation_notes_mutex);
  return compilation_notes[static_cast<int>(outcome)];
}

}  // namespace weft
