#include "base/process_barrier.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/check.h"

namespace weft {
namespace {

bool call_membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

// As the library loads: registering takes microseconds while a process has one thread, and milliseconds afterwards.
const bool kIsBarrierRegistered = call_membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);

}  // namespace

bool has_process_barrier() { return kIsBarrierRegistered; }

void process_barrier() { WEFT_CHECK(call_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)); }

}  // namespace weft
