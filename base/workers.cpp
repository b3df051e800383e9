#include "base/workers.h"

#include <algorithm>

#include "base/flags.h"
#include "base/machine.h"

#if __has_feature(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#endif

namespace weft {
namespace {

// oneTBB orders the fork and the join itself, where ThreadSanitizer cannot see it. These tell it of those two edges and
// of no others, so a race between two workers is still reported.
#if __has_feature(thread_sanitizer)
void announce_release(void* token) { __tsan_release(token); }
void announce_acquire(void* token) { __tsan_acquire(token); }
#else
void announce_release(void*) {}
void announce_acquire(void*) {}
#endif

struct ForkedWork {
  FunctionRef<void(int)> work;
  char fork_token = 0, join_token = 0;
};

}  // namespace

void run_workers(int count, FunctionRef<void(int)> work) {
  if (count == 1) return work(0);
  static const int pool_size = std::max({count, available_processors(), static_cast<int>(flags.ParallelGCThreads)});
  ForkedWork forked{work};
  announce_release(&forked.fork_token);
  weft_run_on_tbb(
      pool_size, count,
      [](void* context, int index) {
        auto& shared = *static_cast<ForkedWork*>(context);
        announce_acquire(&shared.fork_token);
        shared.work(index);
        announce_release(&shared.join_token);
      },
      &forked);
  announce_acquire(&forked.join_token);
}

}  // namespace weft
