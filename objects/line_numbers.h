#pragma once

#include <vector>

#include "objects/method.h"

namespace weft {

// Method::line_at of every offset in the code, in one pass.
std::vector<int> lines_by_offset(const Method& method);

}  // namespace weft
