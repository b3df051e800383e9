#pragma once

#include "jit/ir/builder.h"

namespace weft::jit {

// Appends the shifts and multiplications that give `dividend` / `divisor`, rounded towards zero. `divisor` is not 0.
Node* divide_by_constant(Builder& build, Node* dividend, int64_t divisor, bool may_be_negative);
Node* remainder_by_constant(Builder& build, Node* dividend, int64_t divisor, bool may_be_negative);

}  // namespace weft::jit
