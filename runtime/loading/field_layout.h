// Where fields lie: instance fields after those of the superclass, static ones in the mirror after its own.
#pragma once

#include <span>
#include <string_view>

#include "objects/class.h"
#include "runtime/loading/metadata_draft.h"

namespace weft {

// A field of the VM's own in a boot class. Reach it with a KnownField.
struct InjectedField {
  std::string_view class_name, name, descriptor;
};
std::span<const InjectedField> injected_fields_of(std::string_view boot_class_name);

// Sets every offset, the sizes and the reference runs. Those of statics count from zero until place_static_fields.
Result<> lay_out_fields(MetadataDraft& draft, Class& klass);
// Moves the statics behind the instance fields of java.lang.Class, which the first few classes are loaded without.
void place_static_fields(Class& klass, uint32_t base);
// Fills in the special_offsets that lie in `klass`, a boot class whose mirror has been asked for.
void record_special_offsets(Class& klass);

}  // namespace weft
