// The words of the text form, indexed by their enumerations.
#pragma once

#include <string_view>

namespace weft::jit {

inline constexpr std::string_view kTypeWords[] = {"void", "int", "long", "float", "double", "ref", "vector"};
inline constexpr std::string_view kConditionWords[] = {
    "eq", "ne", "lt", "ge", "gt", "le", "ult", "uge", "ugt", "ule", "nobits", "anybits", "subtype", "notsubtype"};
inline constexpr std::string_view kModeWords[] = {"plain", "opaque", "ordered", "volatile"};
inline constexpr std::string_view kOnThrowWords[] = {"unwind", "deoptimize", "catch"};

}  // namespace weft::jit
