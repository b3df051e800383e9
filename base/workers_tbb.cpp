// The only file that runs oneTBB's scheduler. It is built without ThreadSanitizer (see workers.cpp), and into a
// library of its own, which the VM loads when it first has work to share.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/task_scheduler_observer.h>
#include <pthread.h>

#include <utility>

#include "base/workers.h"

namespace weft {
namespace {

// A worker would otherwise bear the name of the thread that first needed it.
struct WorkerNamer final : tbb::task_scheduler_observer {
  explicit WorkerNamer(tbb::task_arena& arena) : task_scheduler_observer(arena) { observe(); }
  void on_scheduler_entry(bool is_worker) override {
    static thread_local bool is_named = false;
    if (is_worker && !std::exchange(is_named, true)) pthread_setname_np(pthread_self(), "GC Worker");
  }
};

struct TbbPool {
  // oneTBB would stop at the processors it can see, but the flags may ask for more.
  explicit TbbPool(int threads)
      : limit(tbb::global_control::max_allowed_parallelism, static_cast<size_t>(threads)), arena(threads) {}

  tbb::global_control limit;
  tbb::task_arena arena;
  WorkerNamer namer{arena};
};

}  // namespace

void weft_run_on_tbb(int pool_size, int count, void (*work)(void*, int), void* context) {
  // Never destroyed: a pause may be running while the process exits.
  static auto* pool = new TbbPool(pool_size);
  pool->arena.execute([=] {
    tbb::task_group group;
    for (int index = 1; index < count; ++index) group.run([=] { work(context, index); });
    work(context, 0);
    group.wait();
  });
}

}  // namespace weft
