// The kernels for the processors that Weft is built for.
#include "jit/kernels/prelude.h"

namespace weft::jit::kernels::sse4 {
namespace {

constexpr size_t kVectorBytes = 16;

#include "jit/kernels/lanes.h"
#include "jit/kernels/text_loops.h"

}  // namespace

constinit const TextKernels kText = text_kernels();

}  // namespace weft::jit::kernels::sse4
