// A class's constant pool. Symbolic entries are read in place from the class file, which the format check has passed.
// Nothing here reaches a safepoint.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "objects/object.h"
#include "objects/symbol.h"

namespace weft {

struct Field;
struct Method;

using Bytes = std::span<const uint8_t>;

inline uint16_t read_u16(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }
inline uint32_t read_u32(const uint8_t* at) { return uint32_t{read_u16(at)} << 16 | read_u16(at + 2); }

// JVMS 4.4.
enum class ConstantTag : uint8_t {
  kUnusable = 0,
  kUtf8 = 1,
  kInteger = 3,
  kFloat,
  kLong,
  kDouble,
  kClass,
  kString,
  kFieldref,
  kMethodref,
  kInterfaceMethodref,
  kNameAndType,
  kMethodHandle = 15,
  kMethodType,
  kDynamic,
  kInvokeDynamic,
  kModule,
  kPackage,
};

// A linked invokedynamic site or signature-polymorphic call: the caller pushes the appendix, if there is one, after
// the arguments and calls the invoker as it is, with no dispatch.
struct LinkedCall {
  Method* invoker;  // Null if linking failed; the appendix is then the error.
  Ref* appendix;    // A root of the caller's loader, or null.
};

struct ConstantPool {
  Class* holder;
  LoaderData* loader_data;
  const uint8_t* class_file;
  uint32_t length;
  ConstantTag* tags;
  uint32_t* offsets;  // Of each entry's first byte after its tag.
  // Zero until resolved, then published once. By tag: Utf8 a Symbol*, Class a Class*, Fieldref a Field*, Methodref and
  // InterfaceMethodref a Method* or a LinkedCall* | kLinkedCall, other loadable objects a Ref* root. A recorded
  // failure (JVMS 5.4.3) is the Ref* root of the error | kFailed.
  Shared<uintptr_t>* resolved;
  std::span<const uint8_t*> bootstrap_methods;  // Each points at its bootstrap_method_ref (JVMS 4.7.23).

  static constexpr uintptr_t kFailed = 1;
  static constexpr uintptr_t kLinkedCall = 2;

  ConstantTag tag_at(uint32_t index) const { return tags[index]; }
  const uint8_t* entry_at(uint32_t index) const { return class_file + offsets[index]; }
  // The two 16-bit operands of an entry.
  uint16_t first_at(uint32_t index) const { return read_u16(entry_at(index)); }
  uint16_t second_at(uint32_t index) const { return read_u16(entry_at(index) + 2); }
  uint32_t bits32_at(uint32_t index) const { return read_u32(entry_at(index)); }
  uint64_t bits64_at(uint32_t index) const { return uint64_t{bits32_at(index)} << 32 | read_u32(entry_at(index) + 4); }
  std::string_view utf8_at(uint32_t index) const {
    return {reinterpret_cast<const char*>(entry_at(index) + 2), first_at(index)};
  }
  const Symbol* symbol_at(uint32_t index) const {
    uintptr_t known = resolved[index].load_acquire();
    if (!known) known = resolved[index].publish(reinterpret_cast<uintptr_t>(intern(*loader_data, utf8_at(index))));
    return reinterpret_cast<const Symbol*>(known);
  }
  std::string_view class_name_at(uint32_t index) const { return utf8_at(first_at(index)); }
  // For member references and dynamic entries: the indices of the name and the descriptor.
  uint16_t name_index_of(uint32_t index) const { return first_at(second_at(index)); }
  uint16_t descriptor_index_of(uint32_t index) const { return second_at(second_at(index)); }

  // The Class, Field, Method or Ref root that an entry has resolved to, or null.
  template <typename T>
  T* resolved_at(uint32_t index) const {
    uintptr_t value = resolved[index].load_acquire();
    return value & (kFailed | kLinkedCall) ? nullptr : reinterpret_cast<T*>(value);
  }
  LinkedCall* linked_call_at(uint32_t index) const {
    uintptr_t value = resolved[index].load_acquire();
    return value & kLinkedCall ? reinterpret_cast<LinkedCall*>(value - kLinkedCall) : nullptr;
  }
};

}  // namespace weft
