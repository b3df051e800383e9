#pragma once

#include "objects/access_flags.h"
#include "objects/attributes.h"

namespace weft {

struct Field : AccessFlags {
  BasicType type;
  bool is_stable : 1;     // @Stable
  bool is_contended : 1;  // @Contended
  bool is_injected : 1;   // The VM's own; reflection and resolution do not see it.
  bool is_checked : 1;    // For races.
  uint32_t offset;        // In an instance, or in the holder's mirror if static.
  uint16_t constant_value_index;
  uint16_t contention_group_index;  // Of a Utf8 entry, or 0 for a group of its own.
  uint32_t shadow_offset;           // Of its words, or 0; see objects/shadow.h.
  Class* holder;
  const Symbol* name;
  const Symbol* descriptor;
  Attributes attributes;

  bool is_volatile() const { return access_flags & kAccVolatile; }
};
static_assert(std::is_trivially_copyable_v<Field>);

}  // namespace weft
