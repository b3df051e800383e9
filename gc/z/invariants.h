#pragma once

#include <string>

#include "gc/roots.h"
#include "gc/z/layout.h"

namespace weft::z {

// In a pause outside a relocation, and with no young marking under way unless it has just ended. It heals nothing.
// Describes the first fault, or is empty if for every strongly reachable object:
// - it lies within a region in use, and its class is loaded;
// - each of its references has one color, which agrees with the generation of the object that it leads to;
// - if it is old, each of those with a young color is remembered.
// If the marking of `marked` has just ended, the object must also be marked, and hold no bad color of that generation.
std::string find_colored_fault(Layout& heap, const RootSources& sources, const RegionsOfGeneration* marked = nullptr);

}  // namespace weft::z
