// Takes the traces of the training out of the boot classes. The VM cannot run Java code afterwards.
#pragma once

#include <vector>

#include "objects/class.h"
#include "threads/thread.h"

namespace weft::snapshot {

// Gives the roots that are still in use.
std::vector<Ref*> reset_classes(Thread& self);

}  // namespace weft::snapshot
