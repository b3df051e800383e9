// The start-up snapshot: the boot loader's metaspace as it was after a training run, mapped at the same address, and
// the objects that its records lead to. Nothing in it is relocated.
//
// All its classes are loaded and linked. Only those that owe nothing to the run that made them stay initialised; see
// kept_classes.h. The library boots as ever, and finds its boot layer where it expects an archived one.
#pragma once

#include "objects/constant_pool.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

struct Arguments;

// ---- The steps of boot, in order. Each does nothing where it does not apply.

// Once the heap exists, and before any symbol does: takes in the snapshot if it can be used, or prepares to make one.
void open_snapshot();
bool is_using_snapshot();
// Where the snapshot's records expect the boot loader's LoaderData. Null if there is none to use or to make.
void* place_of_boot_loader();
// Gives the loaders their classes and modules.
void adopt_snapshot_classes();
// Has the kept classes redo what the library says that they must in each run.
Result<> set_up_kept_classes(Thread& self);
// Does what the library skips for an archived boot layer: initialises the classes of its objects, and applies
// --add-opens and the like. False if it has reported an error.
Result<bool> complete_archived_layer(Thread& self);

// ---- Under -Xshare:dump.

void set_up_dump_options(Arguments& arguments);
Bytes copy_to_snapshot(Bytes bytes);
// After boot: trains, writes the file and ends the process. It returns only with an exception.
Thrown dump_snapshot(Thread& self);

}  // namespace weft
