#include "runtime/compilation/compiler.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include "base/clock.h"
#include "base/flags.h"
#include "base/log.h"
#include "jit/backend.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "objects/code_cache.h"
#include "runtime/compilation/assembly_listing.h"
#include "runtime/compilation/compilation_log.h"
#include "runtime/compilation/installed_code.h"
#include "runtime/compilation/runtime_query.h"
#include "runtime/compilation/thresholds.h"
#include "runtime/management/counters.h"

namespace weft {
namespace {

constinit std::atomic<uint32_t> compilations_begun = 0;
// While the code cache holds this much, nothing more is expected to fit. Relaxed: it is only a guess.
constinit std::atomic<size_t> full_code_cache_bytes = SIZE_MAX;

void inspect_graph(jit::Graph& graph, std::string_view stage, const Method& method, bool prints) {
  if (prints) log_compiler_text(fmt::format("; {}, after {}\n{}", qualified_name(method), stage, jit::to_text(graph)));
  if (!jit::checks_its_work()) return;
  graph.apply_replacements();
  if (std::string fault = jit::verify(graph); !fault.empty())
    fatal(fmt::format("bad graph for {} after {}: {}\n{}", qualified_name(method), stage, fault, jit::to_text(graph)));
}

bool code_cache_has_room(Thread& self) {
  size_t limit = full_code_cache_bytes.load(std::memory_order_relaxed);
  if (code_cache_used_bytes() >= std::min(limit, flags.ReservedCodeCacheSize / 4 * 3)) reclaim_cold_code(self);
  return code_cache_used_bytes() < limit;
}

void note_failure(const jit::GraphRequest& request, jit::BackendFailure failure) {
  if (failure != jit::BackendFailure::kCodeCacheFull) return give_up_on(request);
  if (full_code_cache_bytes.exchange(code_cache_used_bytes(), std::memory_order_relaxed) == SIZE_MAX)
    log_warning("CodeCache is full. Hot methods are interpreted until there is room.");
}

}  // namespace

void give_up_on(const jit::GraphRequest& request) {
  (request.osr_bci ? request.method.loops_left : request.method.calls_left).store_relaxed(INT32_MAX);
}

bool may_compile(const jit::GraphRequest& request) {
  return jit::can_compile(request) &&
         (!flags.CompileOnly || fnmatch(flags.CompileOnly, qualified_name(request.method).c_str(), 0) == 0);
}

// A loop that is replaced on the stack has already shown that it runs long.
std::optional<jit::Pipeline> next_pipeline(const jit::GraphRequest& request) {
  using enum jit::Pipeline;
  if (request.osr_bci) {
    if (find_osr_entry(request.method, *request.osr_bci)) return std::nullopt;
    return is_tiered() || !flags.TieredCompilation ? kFull : kQuick;
  }
  const CompiledCode* code = request.method.compiled.load_acquire();
  if (!code) return flags.TieredCompilation ? kQuick : kFull;
  return is_tiered() && code->record->pipeline == kQuick ? std::optional(kFull) : std::nullopt;
}

void compile(Thread& self, const jit::GraphRequest& request) {
  Method& method = request.method;
  std::optional<jit::Pipeline> pipeline = code_cache_has_room(self) ? next_pipeline(request) : std::nullopt;
  if (!pipeline) return;
  // Relaxed: a compilation that misses news in a profile only costs another.
  uint32_t number = compilations_begun.fetch_add(1, std::memory_order_relaxed) + 1;
  if (number < flags.CIStart || number >= flags.CIStop) return give_up_on(request);

  int64_t start = flags.PrintCompilation ? read_clock(CLOCK_THREAD_CPUTIME_ID) : 0;
  int64_t began = monotonic_nanos();
  jit::Arena arena;
  jit::Graph graph(arena);
  jit::Constants constants(self, graph);
  RuntimeQuery query(self);
  if (!jit::build_graph(self, query, {method, request.osr_bci, *pipeline}, graph, constants)) {
    count_compilation(method, request.osr_bci.has_value(), CompilationOutcome::kFailed);
    return give_up_on(request);
  }
  jit::BackendResult result;
  {
    SafeRegion safe(self);
    inspect_graph(graph, "parsing", method, flags.PrintIR);
    jit::run_passes(graph, *pipeline, [&](std::string_view pass) {
      inspect_graph(graph, pass, method, jit::names_pass(flags.PrintIRAfter, pass));
    });
    inspect_graph(graph, "the passes", method, flags.PrintIR);
    constants.mark_used();
    std::string name = flags.DumpPerfMap ? qualified_name(method) : std::string();
    result = jit::generate_code(graph, {.method = &method,
                                        .is_osr = request.osr_bci.has_value(),
                                        .name = name,
                                        .counts_runs = is_tiered() && pipeline == jit::Pipeline::kQuick,
                                        .may_fault = flags.ImplicitNullChecks});
    if (result.code && flags.PrintAssembly) log_compiler_text(list_assembly(*result.code));
  }
  vm_counters.compilation_nanos.add(monotonic_nanos() - began);
  using enum CompilationOutcome;
  bool is_installed = result.code && install_code(result.code, number, {method, request.osr_bci, *pipeline}, constants);
  count_compilation(method, request.osr_bci.has_value(), is_installed ? kInstalled : result.code ? kOutdated : kFailed);
  if (!result.code) return note_failure(request, result.failure);
  if (is_installed && flags.PrintCompilation)
    log_compilation(*result.code, graph.node_id_limit(), read_clock(CLOCK_THREAD_CPUTIME_ID) - start);
}

uint32_t next_compilation_number() { return compilations_begun.load(std::memory_order_relaxed) + 1; }

}  // namespace weft
