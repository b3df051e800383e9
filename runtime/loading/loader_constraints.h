// Loading constraints (JVMS 5.3.4). The loaders that must agree on a name share a set, which records the defining
// loader as soon as one of them has the class. All the sets for a name are guarded by the KeyedLock on that name.
#pragma once

#include <optional>
#include <string_view>

#include "runtime/loading/loader_tables.h"

namespace weft {

// Makes the loaders of two classes agree on every class in a field or method descriptor. Returns the first name on
// which they cannot. A safepoint that does not throw.
std::optional<std::string_view> impose_constraints(Thread& self, const Class& first, const Class& second,
                                                   std::string_view descriptor);
// Whether they agree already, so that there is nothing to impose. No safepoint.
bool constraints_are_met(const Class& first, const Class& second, std::string_view descriptor);

// These two need the lock on the name.

// Who must have defined the class that `initiating` gets for `name`, or null if anyone may.
const LoaderTables* required_defining_loader(LoaderTables& initiating, std::string_view name);
// `initiating` now has `klass`, which binds the others in its set.
void settle_constraints(LoaderTables& initiating, const Class& klass);

}  // namespace weft
