#include "runtime/exploration/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/flags.h"
#include "base/log.h"
#include "gc/heap.h"
#include "gc/reference_clearing.h"
#include "runtime/exploration/run_server.h"
#include "runtime/exploration/thread_report.h"
#include "runtime/launch/vm.h"
#include "runtime/loading/class_loading.h"

namespace weft::exploration {
namespace {

constexpr size_t kWorkPerCollection = 256 * kMiB;

// By the start of a class's name. The first that matches counts.
constexpr std::pair<std::string_view, Origin> kOrigins[] = {
    {"java/lang/invoke/", Origin::kWrapper},
    {"jdk/internal/misc/Unsafe", Origin::kWrapper},
    {"sun/misc/Unsafe", Origin::kWrapper},
    {"java/util/concurrent/atomic/Atomic", Origin::kWrapper},
    {"java/util/concurrent/", Origin::kConcurrent},
    {"java/lang/VirtualThread", Origin::kConcurrent},
    {"java/lang/StringB", Origin::kLibrary},
    {"java/lang/AbstractStringBuilder", Origin::kLibrary},
    {"java/lang/", Origin::kValues},
    {"jdk/internal/", Origin::kValues},
    // These go over paths and encoded text, whose lengths must not change a run.
    {"java/io/File", Origin::kValues},
    {"java/io/UnixFileSystem", Origin::kValues},
    {"java/net/UR", Origin::kValues},
    {"sun/net/www/ParseUtil", Origin::kValues},
    {"sun/nio/cs/", Origin::kValues},
    {"sun/nio/fs/", Origin::kValues},
};

int explore_channel() { return static_cast<int>(flags.ExploreChannel); }

}  // namespace

// The library's own call of the collector is replaced by collect_as_asked().
Run::Run() : collects_when_asked_(!std::exchange(flags.DisableExplicitGC, true)) {
  reference_clearing = ReferenceClearing::kOnlyInNeed;
}

void Run::part() {
  has_parted_ = true;
  is_forked_ = flags.ReplaySeed < 0 && !flags.ReplaySchedule;
  if (is_forked_)
    chooser = serve_runs(explore_channel());
  else
    chooser = flags.ReplaySchedule ? *Chooser::following(flags.ReplaySchedule) : Chooser(flags.ReplaySeed);
  scheduler.begin_counting(flags.ReplayStepLimit);
  if (chooser.may_choose_stale_loads()) history.switch_on();
  if (flags.PrintSchedule) journal.open();
}

Origin Run::origin_in_library(const Class& klass) {
  auto* match =
      std::ranges::find_if(kOrigins, [&](const auto& row) { return klass.name->view().starts_with(row.first); });
  return match == std::end(kOrigins) ? Origin::kLibrary : match->second;
}

Origin Run::origin_of(const Class& klass) {
  return klass.loader_data == &boot_loader_data() ? origins_(klass) : Origin::kApplication;
}

void Run::collect(Thread& self) {
  work_since_collection_ = 0;
  history.settle();
  reference_clearing = ReferenceClearing::kAllButSoft;
  the_heap->collect(self, CollectionCause::kExplicit);
  reference_clearing = ReferenceClearing::kOnlyInNeed;
}

void Run::collect_if_due(Thread& self) {
  if (work_since_collection_ >= kWorkPerCollection) collect(self);
}

void Run::collect_as_asked(Thread& self) {
  if (collects_when_asked_) collect(self);
}

void Run::name_outside_input(Thread& self, std::string_view subject) {
  if (!outside_subjects_.insert(subject).second) return;
  std::string text = fmt::format("{}, first at {}", subject, model::current_source_position(self));
  std::ranges::replace_if(text, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
  if (explore_channel() >= 0)
    send_line(explore_channel(), "outside\t" + text);
  else
    log_warning("the replay does not control " + text);
}

void Run::end_with_status(int status) {
  if (status == 0) end("passed", 0);
  end(has_entered_application ? fmt::format("exit status {}", status) : "not started", status);
}

void Run::end_in_standstill(Standstill standstill) {
  std::string text = "Deadlock: these threads wait for ever.\n";
  if (standstill == Standstill::kEndlessLoop) text = "Livelock: no thread can end these loops.\n";
  if (standstill == Standstill::kTooManySteps) {
    text = fmt::format("Livelock: no end after {} steps. If the program needs more, raise -XX:ReplayStepLimit.\n",
                       flags.ReplayStepLimit);
  }
  if (!is_forked_) write_fully(STDERR_FILENO, text + describe_threads(*this));
  end(standstill == Standstill::kDeadlock ? "deadlock" : "livelock", 1);
}

void Run::end(std::string_view verdict, int status) {
  if (flags.PrintSchedule && has_parted_) write_fully(STDERR_FILENO, "\nThe schedule:\n" + journal.describe());
  if (explore_channel() >= 0) {
    send_line(explore_channel(), fmt::format("result\t{}\t{}\t{}\t{}\t{}\t{}", verdict, chooser.fingerprint(),
                                             scheduler.steps(), scheduler.threads_started(), stale_loads,
                                             status == 0 ? "" : chooser.schedule().value_or("")));
  }
  // The exit handlers are the server's.
  if (is_forked_) _exit(status);
  exit_vm(status);
}

}  // namespace weft::exploration
