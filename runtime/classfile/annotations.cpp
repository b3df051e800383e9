#include "runtime/classfile/annotations.h"

#include "runtime/classfile/byte_reader.h"

namespace weft {
namespace {

constexpr int kMaxAnnotationNesting = 32;

std::string_view utf8_or_empty(const ConstantPool& pool, uint16_t index) {
  return index < pool.length && pool.tag_at(index) == ConstantTag::kUtf8 ? pool.utf8_at(index) : std::string_view();
}

bool skip_element_value(ByteReader& in, int nesting);

bool skip_element_pairs(ByteReader& in, int nesting) {
  for (uint32_t left = in.u16(); left > 0; --left) {
    in.u16();
    if (!skip_element_value(in, nesting)) return false;
  }
  return !in.is_truncated();
}

// JVMS 4.7.16.1.
bool skip_element_value(ByteReader& in, int nesting) {
  uint8_t tag = in.u8();
  uint16_t operand = in.u16();
  if (in.is_truncated() || nesting > kMaxAnnotationNesting) return false;
  if (tag == '@') return skip_element_pairs(in, nesting + 1);
  if (tag == 'e') in.u16();
  for (uint32_t left = tag == '[' ? operand : 0; left > 0; --left) {
    if (!skip_element_value(in, nesting + 1)) return false;
  }
  return true;
}

// Passes the type and the element pairs of each annotation, with the prefix of the VM's own package removed.
template <typename Visit>
void for_each_vm_annotation(const ConstantPool& pool, Bytes attribute, Visit&& visit) {
  constexpr std::string_view kPackage = "Ljdk/internal/vm/annotation/";
  ByteReader in(attribute);
  for (uint32_t left = in.u16(); left > 0; --left) {
    std::string_view type = utf8_or_empty(pool, in.u16());
    ByteReader pairs = in;
    if (!skip_element_pairs(in, 0)) return;
    visit(type.starts_with(kPackage) ? type.substr(kPackage.size()) : type, pairs);
  }
}

uint16_t contention_group_in(const ConstantPool& pool, ByteReader pairs) {
  if (pairs.u16() != 1 || utf8_or_empty(pool, pairs.u16()) != "value" || pairs.u8() != 's') return 0;
  uint16_t group = pairs.u16();
  return utf8_or_empty(pool, group).empty() ? 0 : group;
}

}  // namespace

void apply_vm_annotations(const ConstantPool& pool, Bytes attribute, Method& method) {
  for_each_vm_annotation(pool, attribute, [&](std::string_view type, ByteReader) {
    if (type == "ForceInline;") method.force_inline = true;
    if (type == "DontInline;") method.dont_inline = true;
    if (type == "Hidden;") method.is_hidden = true;
    if (type == "IntrinsicCandidate;") method.is_intrinsic_candidate = true;
    if (type == "ReservedStackAccess;") method.has_reserved_stack_access = true;
    if (type == "ChangesCurrentThread;") method.changes_current_thread = true;
    if (type == "Ljdk/internal/reflect/CallerSensitive;") method.is_caller_sensitive = true;
    if (type == "Ljdk/internal/misc/ScopedMemoryAccess$Scoped;") method.is_scoped = true;
    if (type == "Ljava/lang/invoke/LambdaForm$Compiled;") method.is_lambda_form = true;
  });
}

void apply_vm_annotations(const ConstantPool& pool, Bytes attribute, Field& field) {
  for_each_vm_annotation(pool, attribute, [&](std::string_view type, ByteReader) {
    if (type == "Stable;") field.is_stable = true;
  });
}

void apply_contended_annotation(const ConstantPool& pool, Bytes attribute, Field& field) {
  for_each_vm_annotation(pool, attribute, [&](std::string_view type, ByteReader pairs) {
    if (type != "Contended;") return;
    field.is_contended = true;
    field.contention_group_index = contention_group_in(pool, pairs);
  });
}

bool has_contended_annotation(const ConstantPool& pool, Bytes attribute) {
  bool found = false;
  for_each_vm_annotation(pool, attribute, [&](std::string_view type, ByteReader) { found |= type == "Contended;"; });
  return found;
}

}  // namespace weft
