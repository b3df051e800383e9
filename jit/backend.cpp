#include "jit/backend.h"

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

BackendResult generate_code(Graph& graph, const CodeRequest& request) {
  if (kDebugBuild) {
    graph.apply_replacements();
    require_no_fault(verify(graph), graph);
  }
  lower_for_x86(graph);
  if (kDebugBuild) require_no_fault(verify(graph), graph);

  Allocation allocation = allocate_registers(graph, kX86Target);
  if (allocation.slot_count > kMostSpillSlots) return {.failure = BackendFailure::kFrameTooLarge};
  if (kDebugBuild) require_no_fault(check_allocation(graph, kX86Target, allocation), graph);

  CompiledCode* code = emit_x86(graph, allocation, request);
  if (!code) return {.failure = BackendFailure::kCodeCacheFull};
  add_to_perf_map({code->entry, code->blob.data() + code->blob.size()}, request.name);
  return {.code = code};
}

}  // namespace weft::jit
