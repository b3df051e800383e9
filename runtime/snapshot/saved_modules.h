// The VM's records of the boot layer's modules, which hold locks and sets and so are made anew in each run.
#pragma once

#include "runtime/snapshot/image.h"

namespace weft::snapshot {

// Takes the modules of the built-in loaders apart.
std::span<SavedModule> save_modules();
void restore_modules(std::span<const SavedModule> saved);

}  // namespace weft::snapshot
