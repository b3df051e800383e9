#include "jit/backend.h"

#include "base/flags.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/perf_map.h"
#include "jit/x86/cpu_features.h"
#include "jit/x86/emit.h"
#include "jit/x86/lowering.h"
#include "jit/x86/registers.h"

namespace weft::jit {
namespace {

// An entry for on-stack replacement relies on the stack's slack for its frame.
constexpr size_t kMostSpillSlots = Thread::kStackSlack / 8 / sizeof(Slot);

void require_no_fault(const std::string& fault, const Graph& graph) {
  if (!fault.empty()) fatal(to_text(graph) + fault);
}

}  // namespace

bool checks_its_work() { return kDebugBuild || flags.DeoptimizeAtGuards > 0; }

bool is_supported(Opcode opcode) {
  const CpuFeatures& cpu = cpu_features();
  switch (opcode) {
    case Opcode::kBitCount: return cpu.popcnt;
    case Opcode::kLeadingZeros: return cpu.lzcnt;
    case Opcode::kTrailingZeros: return cpu.bmi1;
    case Opcode::kFloor:
    case Opcode::kCeil:
    case Opcode::kRint: return cpu.sse41;
    case Opcode::kFma: return cpu.fma;
    default: return true;
  }
}

bool is_supported(Opcode opcode, BasicType lane) {
  if (!cpu_features().avx2 || lane == BasicType::kReference) return false;
  bool floating = is_floating(type_of(lane));
  switch (opcode) {
    case Opcode::kBroadcast:
    case Opcode::kLoad:
    case Opcode::kStore:
    case Opcode::kAdd:
    case Opcode::kSub:
    case Opcode::kAnd:
    case Opcode::kOr:
    case Opcode::kXor: return true;
    case Opcode::kMul: return size_of(lane) > 1;
    case Opcode::kDiv:
    case Opcode::kSqrt: return floating;
    case Opcode::kShl:
    case Opcode::kShr:
    case Opcode::kUshr:
    case Opcode::kReverseBytes:
    case Opcode::kReduce: return lane == BasicType::kInt || lane == BasicType::kLong;
    case Opcode::kNeg: return floating;
    case Opcode::kAbs:
    case Opcode::kMin:
    case Opcode::kMax: return floating || lane == BasicType::kInt;
    default: return false;
  }
}

BackendResult generate_code(Graph& graph, const CodeRequest& request) {
  if (checks_its_work()) {
    graph.apply_replacements();
    require_no_fault(verify(graph), graph);
  }
  lower_for_x86(graph);
  if (checks_its_work()) require_no_fault(verify(graph), graph);

  Allocation allocation = allocate_registers(graph, kX86Target);
  if (allocation.slot_count > kMostSpillSlots) return {.failure = BackendFailure::kFrameTooLarge};
  if (checks_its_work()) require_no_fault(check_allocation(graph, kX86Target, allocation), graph);

  CompiledCode* code = emit_x86(graph, allocation, request);
  if (!code) return {.failure = BackendFailure::kCodeCacheFull};
  add_to_perf_map({code->entry, code->blob.data() + code->blob.size()}, request.name);
  return {.code = code};
}

}  // namespace weft::jit
