// Types as Java source spells them, for messages.
#pragma once

#include <string>
#include <string_view>

#include "objects/basic_type.h"

namespace weft {

// Also for void.
constexpr std::string_view primitive_name(BasicType type) {
  constexpr std::string_view kNames[] = {"boolean", "char", "float", "double", "byte",
                                         "short",   "int",  "long",  "",       "void"};
  return kNames[static_cast<int>(type) - static_cast<int>(BasicType::kBoolean)];
}

// "java.lang.String[]" for "[Ljava/lang/String;".
std::string source_type_name(std::string_view descriptor);

}  // namespace weft
