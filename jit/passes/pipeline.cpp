#include "jit/passes/pipeline.h"

#include <fnmatch.h>

#include <string>

#include "base/flags.h"
#include "base/text.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/dead_code.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

class PassRunner {
 public:
  PassRunner(Graph& graph, FunctionRef<void(std::string_view)> inspect) : graph_(graph), inspect_(inspect) {}

#define WEFT_RUN(pass) run(pass, #pass)

  void run_quick_passes() {
    constexpr int kReplacementRounds = 3;
    replace_objects(kReplacementRounds);
    if (WEFT_RUN(simplify_branches)) clean_up();
    if (!graph_.loops.empty()) {
      if (WEFT_RUN(hoist_loop_invariants)) WEFT_RUN(simplify);
      WEFT_RUN(hoist_range_checks);
      WEFT_RUN(remove_short_loop_polls);
    }
    WEFT_RUN(remove_repeated_checks);
    WEFT_RUN(elide_barriers);
  }

  void run_full_passes() {
    constexpr int kNestedShortLoops = 3, kReplacementRounds = 8, kBranchRounds = 2;
    WEFT_RUN(simplify_phis);
    for (int round = 0; round < kNestedShortLoops && WEFT_RUN(unroll_short_loops); ++round) clean_up();
    replace_objects(kReplacementRounds);
    remove_checkpoints(graph_);
    WEFT_RUN(merge_blocks);
    for (int round = 0; round < kBranchRounds && WEFT_RUN(simplify_branches); ++round) {
      clean_up();
      WEFT_RUN(merge_blocks);
    }
    take_invariants_out_of_loops();
    if (WEFT_RUN(make_loops_counted)) clean_up();
    if (WEFT_RUN(apply_ranges)) WEFT_RUN(merge_blocks);
    WEFT_RUN(merge_range_checks);
    WEFT_RUN(hoist_range_checks);
    clean_up();
    WEFT_RUN(remove_short_loop_polls);
    WEFT_RUN(vectorize_loops);
    bool has_unrolled = WEFT_RUN(unroll_loops);
    if (has_unrolled) WEFT_RUN(merge_range_checks);
    if (WEFT_RUN(share_indices) || has_unrolled) clean_up();
    WEFT_RUN(coarsen_locks);
    WEFT_RUN(remove_dead_stores);
    WEFT_RUN(remove_repeated_checks);
    WEFT_RUN(elide_barriers);
  }

 private:
  bool run(bool (*pass)(Graph&), std::string_view name) {
    if (names_pass(flags.DisablePasses, name) || !pass(graph_)) return false;
    inspect_(name);
    return true;
  }

  void clean_up() {
    WEFT_RUN(simplify_phis);
    WEFT_RUN(simplify);
    WEFT_RUN(remove_dead_code);
  }

  void replace_objects(int rounds) {
    WEFT_RUN(simplify_phis);
    WEFT_RUN(remove_dead_code);
    for (int round = 0; flags.EliminateAllocations && round < rounds && WEFT_RUN(replace_scalars); ++round) clean_up();
  }

  void take_invariants_out_of_loops() {
    constexpr int kUnswitchingRounds = 2;
    auto hoist = [&] {
      if (WEFT_RUN(hoist_loop_invariants)) WEFT_RUN(simplify);
    };
    if (graph_.loops.empty()) return;
    hoist();
    if (WEFT_RUN(split_rare_paths)) hoist();
    for (int round = 0; round < kUnswitchingRounds && WEFT_RUN(unswitch_loops); ++round) {
      clean_up();
      WEFT_RUN(merge_blocks);
      hoist();
    }
    if (!WEFT_RUN(peel_loops)) return;
    clean_up();
    hoist();
  }

#undef WEFT_RUN

  Graph& graph_;
  FunctionRef<void(std::string_view)> inspect_;
};

}  // namespace

void run_passes(Graph& graph, Pipeline pipeline, FunctionRef<void(std::string_view)> inspect) {
  analyze_control_flow(graph);
  PassRunner runner(graph, inspect);
  pipeline == Pipeline::kQuick ? runner.run_quick_passes() : runner.run_full_passes();
}

bool names_pass(const char* patterns, std::string_view name) {
  if (!patterns) return false;
  for (std::string_view pattern : split_text(patterns, ',')) {
    if (fnmatch(std::string(pattern).c_str(), std::string(name).c_str(), 0) == 0) return true;
  }
  return false;
}

}  // namespace weft::jit
