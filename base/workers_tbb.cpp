// The only file that runs oneTBB's scheduler. It is built without ThreadSanitizer; see workers.cpp.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>

#include "base/flags.h"
#include "base/machine.h"
#include "base/workers.h"

namespace weft {
namespace {

struct TbbPool {
  // oneTBB would stop at the processors it can see, but the flags may ask for more.
  explicit TbbPool(int threads)
      : limit(tbb::global_control::max_allowed_parallelism, static_cast<size_t>(threads)), arena(threads) {}

  tbb::global_control limit;
  tbb::task_arena arena;
};

}  // namespace

void run_on_tbb(int count, void (*work)(void*, int), void* context) {
  // Never destroyed: a pause may be running while the process exits.
  static auto* pool = new TbbPool(std::max({count, available_processors(), static_cast<int>(flags.ParallelGCThreads)}));
  pool->arena.execute([=] {
    tbb::task_group group;
    for (int index = 1; index < count; ++index) group.run([=] { work(context, index); });
    work(context, 0);
    group.wait();
  });
}

}  // namespace weft
