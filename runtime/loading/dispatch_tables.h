// Overriding and selection (JVMS 5.4.5 and 5.4.6). A method that a class declares is selected through the vtable; one
// that an interface declares always through the itable, also where a class inherits it.
#pragma once

#include <span>
#include <vector>

#include "objects/class.h"
#include "runtime/loading/metadata_draft.h"

namespace weft {

// What the vtable of a class depends on. The class itself cannot exist yet, as the table's length sets its size.
struct VtableRequest {
  const AccessFlags& flags;
  const Class* super;
  const Package* package;
  std::span<Method> methods;
};

struct Vtable {
  std::vector<Method*> slots;
  const Method* overridden_final = nullptr;  // If there is one, the class is illegal.
};

// Also sets each method's dispatch_index.
Vtable build_vtable(const VtableRequest& request);
// Fills in the methods of the entries that inherit_supertypes made.
Result<> build_itable(MetadataDraft& draft, Class& klass);

// The maximally-specific superinterface methods (JVMS 5.4.3.3).
std::vector<Method*> maximally_specific_methods(const Class& klass, const Symbol* name, const Symbol* descriptor);
// The one among `methods` that is not abstract, or null if there are none or several.
Method* only_default_method(std::span<Method* const> methods);
// The nearest instance method in `klass` or a superclass that is not private, or null.
Method* find_overriding_candidate(const Class& klass, const Symbol* name, const Symbol* descriptor);

}  // namespace weft
