// From bytecode to a graph.
#pragma once

#include <optional>

#include "jit/frontend/constants.h"
#include "jit/passes/pipeline.h"

namespace weft::jit {

struct GraphRequest {
  Method& method;
  // Enter at this loop header, with the frame's locals and then its locked object as the arguments.
  std::optional<uint32_t> osr_bci;
  Pipeline pipeline = Pipeline::kFull;
};

// Whether build_graph() takes the method at all.
bool can_compile(const GraphRequest& request);

// `self` is Running, and polls on the way. `graph` is new, and `constants` belongs to it.
// Returns false if the method turns out too tangled, or its graph too large, to be compiled in reasonable time.
[[nodiscard]] bool build_graph(Thread& self, VmQuery& vm, const GraphRequest& request, Graph& graph,
                               Constants& constants);

}  // namespace weft::jit
