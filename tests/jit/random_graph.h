#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

inline constexpr Type kRandomParameters[] = {Type::kInt, Type::kDouble, Type::kRef, Type::kLong,  Type::kFloat,
                                             Type::kInt, Type::kLong,   Type::kRef, Type::kDouble};
inline constexpr uint32_t kRandomObjects = 3;
// Offsets in RandomWorld::memory: an int that counts down at backward edges, then bytes for any use.
inline constexpr int32_t kFuelOffset = 0, kScratchOffset = 8, kRandomMemorySize = 256;

// What a random graph may refer to.
struct RandomWorld {
  const void* memory;
  const void* klass;             // For New.
  const void* observe;           // A runtime function: long (long, double, ref, float, int).
  const void* observe_or_throw;  // The same, but may throw its reference.
  const void* leaf;              // double (long, float, int, double).
  const void* method;            // long (kRandomParameters).
};

// A graph that terminates, with any control flow, irreducible loops included, and more live values than registers.
void generate_random_graph(Graph& graph, uint32_t seed, const RandomWorld& world);
// Corners of `type` more often than not.
int64_t interesting_value(Type type, uint64_t random);

}  // namespace weft::jit
