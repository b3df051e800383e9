#include "runtime/threading/thread_dump.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "base/log.h"
#include "base/text.h"
#include "runtime/continuations/inspection.h"
#include "runtime/launch/system_properties.h"
#include "runtime/loading/modules.h"
#include "runtime/management/options.h"
#include "runtime/support/modified_utf8.h"
#include "runtime/support/strings.h"
#include "runtime/threading/synchronizers.h"
#include "runtime/threading/thread_locks.h"
#include "runtime/threading/thread_object.h"
#include "runtime/tools/heap_reports.h"
#include "threads/handshake.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

struct DumpedThread : StoppedThread {
  std::string name;
  std::string stack;
};

struct ActivityWords {
  std::string_view summary, state;
};

ActivityWords words_for(Activity activity) {
  switch (activity) {
    case Activity::kRunnable: return {"runnable", "RUNNABLE"};
    case Activity::kBlocked: return {"waiting for monitor entry", "BLOCKED (on object monitor)"};
    case Activity::kWaiting: return {"in Object.wait()", "WAITING (on object monitor)"};
    case Activity::kTimedWaiting: return {"in Object.wait()", "TIMED_WAITING (on object monitor)"};
    case Activity::kParked: return {"waiting on condition", "WAITING (parking)"};
    case Activity::kTimedParked: return {"waiting on condition", "TIMED_WAITING (parking)"};
    case Activity::kSleeping: return {"waiting on condition", "TIMED_WAITING (sleeping)"};
  }
  fatal("unknown activity");
}

std::string describe_lock(Ref object) {
  std::string type = object->klass()->external_name();
  if (object->klass()->shape == Shape::kMirror) type += " for " + class_of_mirror(object)->external_name();
  return fmt::format("<{:#018x}> (a {})", reinterpret_cast<uintptr_t>(object), type);
}

std::string describe_source(const Method& method, uint32_t bci) {
  if (method.is_native()) return "Native Method";
  std::string_view file = source_file_of(*method.holder);
  if (file.empty()) return "Unknown Source";
  int line = method.line_at(bci);
  return line < 0 ? std::string(file) : fmt::format("{}:{}", file, line);
}

std::string describe_activation(const Activation& activation) {
  const Method& method = *activation.method;
  const Module& module = module_of(*method.holder);
  std::string origin;
  if (module.is_named()) origin = module.name + (module.version ? "@" + *module.version : "") + "/";
  return fmt::format("\tat {}.{}({}{})\n", method.holder->external_name(), method.name->view(), origin,
                     describe_source(method, activation.bci));
}

std::string_view blocker_phrase(Thread& thread, const Blocker& blocker) {
  if (blocker.kind == Blocker::Kind::kParked) return "parking to wait for ";
  if (blocker.kind == Blocker::Kind::kWaiting) return "waiting on";
  // A waiter's entries stay in its lock stack.
  bool was_waiting = std::count(thread.locks.base, thread.locks.top, LockStack::entry_for(blocker.object, true)) != 0;
  return was_waiting ? "waiting to re-lock in wait()" : "waiting to lock";
}

std::string describe_frames(Thread& thread, const ThreadView& view) {
  std::vector<HeldLock> locks = held_locks(view.lock_entries, view.blocker, view.activations);
  auto lock = locks.begin();
  std::string text;
  for (size_t depth = 0; depth < view.activations.size(); depth++) {
    text += describe_activation(view.activations[depth]);
    if (depth == 0 && view.blocker.object)
      text += fmt::format("\t- {} {}\n", blocker_phrase(thread, view.blocker), describe_lock(view.blocker.object));
    for (; lock != locks.end() && lock->depth == depth; ++lock)
      text += fmt::format("\t- locked {}\n", describe_lock(lock->object));
  }
  return text;
}

// What a carrier is held up by is its virtual thread's doing.
std::string describe_stack(Thread& thread, const Blocker& blocker) {
  if (!virtual_thread_entry(thread))
    return describe_frames(thread, {capture_activations(thread), blocker, platform_lock_entries(thread)});
  return fmt::format("   Carrying virtual thread #{0}\n{1}   Mounted virtual thread #{0}\n{2}",
                     ThreadObject(thread.current_object).id(), describe_frames(thread, {capture_activations(thread)}),
                     describe_frames(thread, view_of_carried_thread(thread)));
}

std::string describe_java_thread(const DumpedThread& dumped) {
  ThreadObject object(dumped.thread->carrier_object);
  ActivityWords words = words_for(dumped.blocker.activity);
  int native_id = dumped.thread->native_id;
  return fmt::format("\"{}\" #{} [{}] {}prio={} os_prio=0 tid={:#018x} nid={} {}\n   java.lang.Thread.State: {}\n{}\n",
                     dumped.name, object.id(), native_id, object.is_daemon() ? "daemon " : "", object.priority(),
                     reinterpret_cast<uintptr_t>(dumped.thread), native_id, words.summary, words.state, dumped.stack);
}

std::string describe_vm_thread(const Thread& thread) {
  std::string name = read_text_file(fmt::format("/proc/self/task/{}/comm", thread.native_id)).value_or("");
  if (name.ends_with('\n')) name.pop_back();
  return fmt::format("\"{}\" os_prio=0 tid={:#018x} nid={}\n\n", name, reinterpret_cast<uintptr_t>(&thread),
                     thread.native_id);
}

std::string describe_cycle(std::span<const DumpedThread> threads, std::span<const size_t> cycle) {
  std::string waits, stacks;
  for (size_t i = 0; i < cycle.size(); i++) {
    const DumpedThread& dumped = threads[cycle[i]];
    bool parked = dumped.blocker.kind == Blocker::Kind::kParked;
    waits += fmt::format("\"{}\":\n  waiting {} {},\n  which is held by \"{}\"\n\n", dumped.name,
                         parked ? "for ownable synchronizer" : "to lock monitor", describe_lock(dumped.blocker.object),
                         threads[cycle[(i + 1) % cycle.size()]].name);
    stacks += fmt::format("\"{}\":\n{}", dumped.name, dumped.stack);
  }
  return fmt::format(
      "Found one Java-level deadlock:\n{:=<29}\n{}Java stack information for the threads listed above:\n{:=<51}\n{}\n",
      "", waits, "", stacks);
}

std::string describe_deadlocks(std::span<const DumpedThread> threads) {
  std::vector<std::vector<size_t>> cycles = find_deadlocks(std::vector<StoppedThread>(threads.begin(), threads.end()));
  std::string text;
  for (const std::vector<size_t>& cycle : cycles) text += describe_cycle(threads, cycle);
  size_t count = cycles.size();
  if (count > 0) text += fmt::format("Found {} deadlock{}.\n\n", count, count == 1 ? "" : "s");
  return text;
}

std::string describe_synchronizers(std::span<const Ref> held) {
  std::string text = "   Locked ownable synchronizers:\n";
  for (Ref synchronizer : held) text += fmt::format("\t- {}\n", describe_lock(synchronizer));
  return text + (held.empty() ? "\t- None\n\n" : "\n");
}

std::string describe_threads(bool with_synchronizers) {
  SynchronizersByOwner synchronizers = with_synchronizers ? find_held_synchronizers() : SynchronizersByOwner();
  std::vector<DumpedThread> java_threads;
  std::string text, vm_threads;
  for_each_thread([&](Thread& thread) {
    if (!is_java_thread(thread)) {
      vm_threads += describe_vm_thread(thread);
      return;
    }
    Blocker blocker = blocker_of(thread);
    java_threads.push_back(
        {{&thread, blocker}, to_utf8(ThreadObject(thread.carrier_object).name()), describe_stack(thread, blocker)});
    text += describe_java_thread(java_threads.back());
    if (with_synchronizers) text += describe_synchronizers(synchronizers[thread.carrier_object]);
  });
  return text + vm_threads + describe_deadlocks(java_threads);
}

std::string local_timestamp() {
  time_t now = time(nullptr);
  tm local{};
  char text[32];
  return {text, strftime(text, sizeof text, "%F %T", localtime_r(&now, &local))};
}

}  // namespace

std::string format_thread_dump(Thread& self, bool with_synchronizers) {
  std::string threads;
  at_safepoint(self, "PrintThreads", [&] { threads = describe_threads(with_synchronizers); });
  return fmt::format("{}\nFull thread dump {}:\n\n{}", local_timestamp(), describe_vm(), threads);
}

void print_thread_dump(Thread& self) {
  const Flags options = flags_in_effect();
  std::string dump = to_standard_utf8(format_thread_dump(self, options.PrintConcurrentLocks));
  dump += fmt::format("Heap\n{}\n", describe_heap());
  if (options.PrintClassHistogram) dump += to_standard_utf8(format_class_histogram(self, true));
  SafeRegion safe(self);
  write_fully(STDOUT_FILENO, dump);
}

}  // namespace weft
