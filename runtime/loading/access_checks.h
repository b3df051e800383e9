// Access control (JVMS 5.4.4) and nests. See also check_class_access and nest_host_of in resolution.h.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// No safepoint.
bool can_access_class(const Class& accessor, const Class& target);
// Why it cannot, if modules are the reason. No safepoint.
std::optional<std::string> describe_module_denial(Thread& self, const Class& accessor, const Class& target);

// For a member of `holder` that is named through `referenced`. Empty if that depends on whether `accessor` and
// `holder` are nestmates. No safepoint.
std::optional<bool> can_access_member(const Class& accessor, const Class& referenced, const Class& holder,
                                      AccessFlags member);
// Safepoints. The first throws only what nest_host_of does; the second is false if it would have to load a class.
Result<bool> are_nestmates(Thread& self, Class& first, Class& second);
bool are_known_nestmates(Thread& self, Class& first, Class& second);

// Whether the named attribute of `klass`, a counted list of classes, is there and holds `name`. No safepoint.
bool attribute_lists_class(const Class& klass, std::string_view attribute, std::string_view name);
// The host, then those listed members that load and agree. A safepoint.
Result<std::vector<Class*>> nest_members_of(Thread& self, Class& klass);

}  // namespace weft
