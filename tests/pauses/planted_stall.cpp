// Makes a thread late for a safepoint, as a page fault on a slow disk would: a signal's handler keeps it from polling.
#include <jni.h>
#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <csignal>

#include "base/clock.h"
#include "threads/thread_control.h"

namespace {

weft::Thread* victim;
pthread_t victim_id;
std::atomic<int64_t> wanted_nanos, stalled_nanos;
std::atomic<bool> is_caught, has_missed;

// The stall is timed from when the safepoint is asked for.
void stall(int) {
  if (!victim->is_running()) {
    has_missed = true;
    return;
  }
  is_caught = true;
  while ((victim->poll_word.load() & weft::kStopBit) == 0) sched_yield();
  const int64_t start = weft::monotonic_nanos();
  while (weft::monotonic_nanos() - start < wanted_nanos) {
  }
  stalled_nanos = weft::monotonic_nanos() - start;
}

}  // namespace

extern "C" JNIEXPORT void Java_Subject_volunteer(JNIEnv* env, jclass) {
  victim = reinterpret_cast<weft::Thread*>(env);
  victim_id = pthread_self();
  std::signal(SIGUSR1, stall);
}

extern "C" JNIEXPORT void Java_Subject_plantStall(JNIEnv*, jclass, jlong nanos) {
  wanted_nanos = nanos;
  while (!is_caught) {
    has_missed = false;
    pthread_kill(victim_id, SIGUSR1);
    while (!is_caught && !has_missed) sched_yield();
  }
}

extern "C" JNIEXPORT jlong Java_Subject_stalledNanos(JNIEnv*, jclass) { return stalled_nanos; }
