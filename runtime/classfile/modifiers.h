// Which access flags go together (JVMS 4.1, 4.5 and 4.6). Old class files are held to the looser rules of their time.
#pragma once

#include <cstdint>

namespace weft {

inline constexpr uint16_t kClassModifiers = 0x7631, kInnerClassModifiers = 0x763f, kFieldModifiers = 0x50df,
                          kMethodModifiers = 0x1dff;

bool are_legal_class_modifiers(uint16_t modifiers, uint16_t major_version);
bool are_legal_field_modifiers(uint16_t modifiers, uint16_t major_version, bool in_interface);
bool are_legal_method_modifiers(uint16_t modifiers, uint16_t major_version, bool in_interface, bool is_constructor);

}  // namespace weft
