// The two lists of passes.
#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "jit/ir/graph.h"

namespace weft::jit {

enum class Pipeline : uint8_t {
  kQuick,  // Inlines small methods, and does only what repays its time at once.
  kFull,
};

// Leaves the graph without pending replacements. `inspect` is given the name of each pass that has changed it.
// Respects -XX:DisablePasses.
void run_passes(Graph& graph, Pipeline pipeline, FunctionRef<void(std::string_view)> inspect);

// Whether `name` matches one of the patterns, which commas separate. Null has none.
bool names_pass(const char* patterns, std::string_view name);

}  // namespace weft::jit
