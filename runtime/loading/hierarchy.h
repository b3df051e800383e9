// A class's place among the others: its supertypes, and the facts about subtypes that the compiler relies on.
#pragma once

#include <span>

#include "objects/class.h"
#include "runtime/loading/metadata_draft.h"

namespace weft {

// Sets `depth`, the display and the secondary supertypes. `supertypes` holds each proper supertype once. `own_depth`
// counts its superclasses, or is at least Class::kSecondary.
Result<> set_supertypes(MetadataDraft& draft, Class& klass, std::span<Class* const> supertypes, uint32_t own_depth);
// Every supertype of `klass`, itself included. A superclass comes before its subclasses.
std::vector<Class*> supertypes_of(const Class& klass);
// Makes the itable's entries, without methods: first those of the superclass, in the same order, and each interface
// after its own superinterfaces. Then calls set_supertypes. Needs `super` and `interfaces`.
Result<> inherit_supertypes(MetadataDraft& draft, Class& klass);

// Updates has_subclass, implementor and is_overridden for a class that is about to be published. A safepoint.
void add_to_hierarchy(Thread& self, Class& klass);
// In the pause that unloads `klass`.
void remove_from_hierarchy(Class& klass);

}  // namespace weft
