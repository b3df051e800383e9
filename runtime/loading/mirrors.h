// The java.lang.Class object of each class.
#pragma once

#include "objects/class.h"
#include "runtime/loading/modules.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Gives a finished class its mirror and lists it in its LoaderData; from then on it must be kept. The two arguments
// are roots, or null. A safepoint. Until java.lang.Class is loaded the class only joins a queue.
Result<> create_mirror(Thread& self, Class& klass, const Ref* protection_domain = nullptr,
                       const Ref* class_data = nullptr);
// Empties that queue.
Result<> create_first_mirrors(Thread& self, Class& mirror_class);

// Gives a module of the boot loader its object, and hands that to the mirrors that were made without. No safepoint.
void set_boot_module_object(Module& module, Ref object);

// As Class.getModifiers() gives them.
uint16_t modifiers_of(const Class& klass);

}  // namespace weft
