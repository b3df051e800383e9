// The annotations through which the class library speaks to the VM. Each function takes the body of a
// RuntimeVisibleAnnotations attribute, which need not be well formed: reflection is what reports that.
#pragma once

#include "objects/field.h"
#include "objects/method.h"

namespace weft {

void apply_vm_annotations(const ConstantPool& pool, Bytes attribute, Method& method);
void apply_vm_annotations(const ConstantPool& pool, Bytes attribute, Field& field);
void apply_contended_annotation(const ConstantPool& pool, Bytes attribute, Field& field);
bool has_contended_annotation(const ConstantPool& pool, Bytes attribute);

}  // namespace weft
