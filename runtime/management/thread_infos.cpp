// ThreadInfo and deadlocks. One safepoint copies what is needed into local references, so that all threads are seen at
// the same moment; the objects are built afterwards.
#include <algorithm>
#include <unordered_map>

#include "objects/loader_data.h"
#include "runtime/jni/entry.h"
#include "runtime/management/functions.h"
#include "runtime/management/java_objects.h"
#include "runtime/threading/synchronizers.h"
#include "runtime/threading/thread_locks.h"
#include "runtime/threading/thread_object.h"
#include "sync/activity_counts.h"
#include "threads/handshake.h"

namespace weft::management {
namespace {

struct InfoRequest {
  jlongArray ids;
  jint max_depth;
  bool with_monitors = false, with_synchronizers = false;
};

struct SeenThread {
  jobject thread = nullptr;  // Null if it is not alive.
  jobject lock = nullptr, lock_owner = nullptr;
  jint state = 0;
  ActivityCounts counts{};
  std::vector<Activation> activations;
  std::vector<jobject> monitors, synchronizers;
  std::vector<jint> monitor_depths;
};

void see_stack(Thread& self, const StoppedThread& stopped, const InfoRequest& request, SeenThread& seen) {
  constexpr jint kInNativeCode = 0x400000;
  std::vector<Activation> activations = capture_activations(*stopped.thread);
  if (stopped.thread != &self && stopped.blocker.activity == Activity::kRunnable && !activations.empty() &&
      activations.front().method->is_native())
    seen.state |= kInNativeCode;
  size_t depth =
      std::min(activations.size(), request.max_depth < 0 ? SIZE_MAX : static_cast<size_t>(request.max_depth));
  if (request.with_monitors) {
    for (HeldLock lock : held_locks(*stopped.thread, activations)) {
      if (stopped.blocker.has_given_up(lock.object)) continue;
      seen.monitors.push_back(to_jni(self, lock.object));
      seen.monitor_depths.push_back(lock.depth < depth ? static_cast<jint>(lock.depth) : -1);
    }
  }
  seen.activations.assign(activations.begin(), activations.begin() + static_cast<ptrdiff_t>(depth));
  for (const Activation& activation : seen.activations) {
    // The reference keeps the method loaded.
    const Class& holder = *activation.method->holder;
    if (!holder.loader_data->is_immortal()) to_jni(self, holder.mirror());
  }
}

SeenThread see_thread(Thread& self, const StoppedThread& stopped, Ref lock_owner, const InfoRequest& request) {
  SeenThread seen;
  seen.thread = to_jni(self, stopped.thread->carrier_object);
  seen.lock = to_jni(self, stopped.blocker.object);
  seen.lock_owner = to_jni(self, lock_owner);
  seen.state = static_cast<jint>(status_for(stopped.blocker.activity));
  seen.counts = activity_counts(*stopped.thread->sync);
  see_stack(self, stopped, request, seen);
  return seen;
}

void see_synchronizers(Thread& self, std::span<SeenThread> threads) {
  SynchronizersByOwner by_owner = find_held_synchronizers();
  for (SeenThread& seen : threads) {
    for (Ref owned : by_owner[from_jni(seen.thread)]) seen.synchronizers.push_back(to_jni(self, owned));
  }
}

std::vector<SeenThread> see_threads(Thread& self, const InfoRequest& request, std::vector<jlong> ids) {
  std::vector<StoppedThread> threads = stopped_java_threads();
  std::vector<size_t> owners = find_lock_owners(threads);
  std::unordered_map<jlong, size_t> by_id;
  for (size_t i = 0; i < threads.size(); i++) {
    ThreadObject object(threads[i].thread->carrier_object);
    if (!object.sync() || object.is_virtual()) continue;
    by_id[object.id()] = i;
    if (!request.ids) ids.push_back(object.id());
  }
  std::vector<SeenThread> seen(ids.size());
  for (size_t place = 0; place < ids.size(); place++) {
    auto found = by_id.find(ids[place]);
    if (found == by_id.end()) continue;
    size_t owner = owners[found->second];
    seen[place] = see_thread(self, threads[found->second],
                             owner == kNoThread ? nullptr : threads[owner].thread->carrier_object, request);
  }
  if (request.with_synchronizers) see_synchronizers(self, seen);
  return seen;
}

jobject make_thread_info(JNIEnv* env, const SeenThread& seen) {
  if (!seen.thread || env->ExceptionCheck()) return nullptr;
  constexpr jlong kNotTimed = -1;
  jobject trace = in_vm(env, [&](Thread& self) { return new_stack_trace(self, seen.activations); });
  jobjectArray monitors = make_object_array(env, "java/lang/Object", seen.monitors);
  jintArray depths = make_int_array(env, seen.monitor_depths);
  jobjectArray synchronizers = make_object_array(env, "java/lang/Object", seen.synchronizers);
  return make_object(env, "java/lang/management/ThreadInfo",
                     "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
                     "[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
                     seen.thread, seen.state, seen.lock, seen.lock_owner, seen.counts.blocked, kNotTimed,
                     seen.counts.waited, kNotTimed, trace, monitors, depths, synchronizers);
}

std::vector<jobject> make_thread_infos(JNIEnv* env, const InfoRequest& request) {
  std::vector<jlong> ids = request.ids ? read_longs(env, request.ids) : std::vector<jlong>();
  std::vector<SeenThread> threads;
  in_vm(env,
        [&](Thread& self) { at_safepoint(self, "ThreadDump", [&] { threads = see_threads(self, request, ids); }); });
  std::vector<jobject> infos;
  infos.reserve(threads.size());
  for (const SeenThread& seen : threads) infos.push_back(make_thread_info(env, seen));
  return infos;
}

}  // namespace

jint fill_thread_infos(JNIEnv* env, jlongArray ids, jint max_depth, jobjectArray infos) {
  fill_array(env, infos, make_thread_infos(env, {ids, max_depth}));
  return 0;
}

jobjectArray dump_threads(JNIEnv* env, jlongArray ids, jboolean with_monitors, jboolean with_synchronizers,
                          jint max_depth) {
  std::vector<jobject> infos = make_thread_infos(env, {ids, max_depth, with_monitors != 0, with_synchronizers != 0});
  return make_object_array(env, "java/lang/management/ThreadInfo", infos);
}

jobjectArray deadlocked_threads(JNIEnv* env, jboolean monitors_only) {
  std::vector<jobject> found;
  in_vm(env, [&](Thread& self) {
    at_safepoint(self, "FindDeadlocks", [&] {
      std::vector<StoppedThread> threads = stopped_java_threads();
      const auto is_parked = [&](size_t i) { return threads[i].blocker.kind == Blocker::Kind::kParked; };
      for (const std::vector<size_t>& cycle : find_deadlocks(threads)) {
        if (monitors_only && std::any_of(cycle.begin(), cycle.end(), is_parked)) continue;
        for (size_t i : cycle) found.push_back(to_jni(self, threads[i].thread->carrier_object));
      }
    });
  });
  return found.empty() ? nullptr : make_object_array(env, "java/lang/Thread", found);
}

}  // namespace weft::management
