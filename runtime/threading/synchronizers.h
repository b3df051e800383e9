#pragma once

#include <unordered_map>
#include <vector>

#include "objects/object.h"

namespace weft {

// The java.util.concurrent locks that are held exclusively, by the java.lang.Thread that holds them. Only a lock knows
// its owner, so this traces the heap. Inside at_safepoint.
using SynchronizersByOwner = std::unordered_map<Ref, std::vector<Ref>>;
SynchronizersByOwner find_held_synchronizers();

}  // namespace weft
