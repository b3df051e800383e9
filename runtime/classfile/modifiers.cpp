#include "runtime/classfile/modifiers.h"

#include <bit>

#include "objects/access_flags.h"

namespace weft {
namespace {

bool has_all_of(uint16_t modifiers, unsigned wanted) { return (modifiers & wanted) == wanted; }

bool has_mixed_visibility(uint16_t modifiers) {
  return std::popcount(static_cast<unsigned>(modifiers & (kAccPublic | kAccPrivate | kAccProtected))) > 1;
}

}  // namespace

bool are_legal_class_modifiers(uint16_t modifiers, uint16_t major_version) {
  if (has_all_of(modifiers, kAccAbstract | kAccFinal)) return false;
  if (!(modifiers & kAccInterface)) return major_version < 49 || !(modifiers & kAccAnnotation);
  return (modifiers & kAccAbstract) && (major_version < 49 || !(modifiers & (kAccSuper | kAccEnum)));
}

bool are_legal_field_modifiers(uint16_t modifiers, uint16_t major_version, bool in_interface) {
  if (has_mixed_visibility(modifiers) || has_all_of(modifiers, kAccFinal | kAccVolatile)) return false;
  if (!in_interface) return true;
  return has_all_of(modifiers, kAccPublic | kAccStatic | kAccFinal) &&
         !(modifiers & (kAccTransient | (major_version >= 49 ? kAccEnum : 0)));
}

bool are_legal_method_modifiers(uint16_t modifiers, uint16_t major_version, bool in_interface, bool is_constructor) {
  unsigned required = 0, forbidden = 0;
  if (in_interface && major_version < 52) required = kAccPublic | kAccAbstract;
  if (in_interface && major_version >= 52) {
    if (!(modifiers & (kAccPublic | kAccPrivate))) return false;
    forbidden |= kAccFinal | kAccSynchronized | kAccNative;
  }
  if (is_constructor && !in_interface)
    forbidden |=
        kAccStatic | kAccFinal | kAccSynchronized | kAccNative | kAccAbstract | (major_version >= 49 ? kAccBridge : 0);
  bool checks_visibility = !in_interface || major_version >= 49;
  if (modifiers & kAccAbstract) {
    forbidden |= kAccStatic | kAccFinal | kAccNative | (checks_visibility ? kAccPrivate : 0);
    if (major_version >= 49) forbidden |= kAccSynchronized | (major_version < 61 ? kAccStrict : 0);
  }
  if (checks_visibility && has_mixed_visibility(modifiers)) return false;
  return has_all_of(modifiers, required) && !(modifiers & forbidden);
}

}  // namespace weft
