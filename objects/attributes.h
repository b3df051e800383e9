#pragma once

#include <optional>
#include <string_view>

#include "objects/constant_pool.h"

namespace weft {

// An attribute means nothing, and is not checked, in a class file older than this (JVMS 4.7).
constexpr uint16_t first_version_with(std::string_view attribute) {
  if (attribute == "PermittedSubclasses") return 61;
  if (attribute == "Record") return 60;
  if (attribute == "NestHost" || attribute == "NestMembers") return 55;
  if (attribute == "BootstrapMethods") return 51;
  if (attribute == "StackMapTable") return 50;
  if (attribute.starts_with("Runtime") || attribute == "Signature" || attribute == "EnclosingMethod" ||
      attribute == "AnnotationDefault" || attribute == "LocalVariableTypeTable")
    return 49;
  return 45;
}

// A checked attribute table in the class file. Attributes that the VM rarely needs are looked up here when asked for.
struct Attributes {
  const uint8_t* table;  // At attributes_count; null for what the VM made itself.

  // Passes each attribute's name and its bytes after attribute_length.
  template <typename Visit>
  void for_each(const ConstantPool& pool, Visit&& visit) const {
    if (!table) return;
    const uint8_t* at = table + 2;
    for (uint32_t left = read_u16(table); left > 0; --left) {
      Bytes body(at + 6, read_u32(at + 2));
      visit(pool.utf8_at(read_u16(at)), body);
      at = body.data() + body.size();
    }
  }

  std::optional<Bytes> find(const ConstantPool& pool, std::string_view wanted) const {
    std::optional<Bytes> found;
    for_each(pool, [&](std::string_view name, Bytes body) {
      if (name == wanted) found = body;
    });
    if (found && read_u16(pool.class_file + 6) < first_version_with(wanted)) return std::nullopt;
    return found;
  }
};

}  // namespace weft
