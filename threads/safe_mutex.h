// A lock that may be held across safepoints, because whoever waits for it does so in a safe region. A handshake
// closure or a pause never takes one.
#pragma once

#include <pthread.h>

#include "base/mutex.h"
#include "threads/thread.h"

namespace weft {

// Not recursive.
class CAPABILITY("mutex") SafeMutex {
 public:
  constexpr SafeMutex() = default;
  SafeMutex(const SafeMutex&) = delete;

  // A safepoint.
  void lock(Thread& self) ACQUIRE() NO_THREAD_SAFETY_ANALYSIS {
    if (pthread_mutex_trylock(&mutex_) == 0) return;
    SafeRegion safe(self);
    pthread_mutex_lock(&mutex_);
  }
  // For a thread that is not attached, or is in a safe region already.
  void lock_while_safe() ACQUIRE() NO_THREAD_SAFETY_ANALYSIS { pthread_mutex_lock(&mutex_); }
  void unlock() RELEASE() NO_THREAD_SAFETY_ANALYSIS { pthread_mutex_unlock(&mutex_); }

 private:
  friend class SafeCondition;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

class SCOPED_CAPABILITY SafeMutexLock {
 public:
  // A safepoint.
  SafeMutexLock(Thread& self, SafeMutex& mutex) ACQUIRE(mutex) : mutex_(mutex) { mutex_.lock(self); }
  ~SafeMutexLock() RELEASE() { mutex_.unlock(); }
  SafeMutexLock(const SafeMutexLock&) = delete;

 private:
  SafeMutex& mutex_;
};

class SafeCondition {
 public:
  constexpr SafeCondition() = default;
  SafeCondition(const SafeCondition&) = delete;

  // A safepoint. May return for no reason.
  void wait(Thread& self, SafeMutex& mutex) REQUIRES(mutex) {
    SafeRegion safe(self);
    pthread_cond_wait(&condition_, &mutex.mutex_);
  }
  // No safepoint.
  void notify_one() { pthread_cond_signal(&condition_); }
  void notify_all() { pthread_cond_broadcast(&condition_); }

 private:
  pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace weft
