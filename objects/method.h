#pragma once

#include <span>

#include "objects/access_flags.h"
#include "objects/attributes.h"

namespace weft {

struct CompiledCode;
struct MethodProfile;
class ReferenceMaps;

// What entering the method does. Set by the parser, and changed only by bind_builtins before the class is published.
enum class MethodKind : uint8_t {
  kBytecode,
  kNative,    // Through JNI.
  kBuiltin,   // A function of the VM, in place of a native method or of bytecode.
  kAbstract,  // Throws AbstractMethodError.
  // The method-handle primitives, one Method for each descriptor. They pass control on and have no frame.
  kInvokeBasic,
  kLinkToStatic,
  kLinkToSpecial,
  kLinkToVirtual,
  kLinkToInterface,
  kLinkToNative,
};

struct ExceptionHandler {
  uint16_t start, end, handler, catch_type_index;
};

struct LineNumber {
  uint16_t start, line;
};

struct Method : AccessFlags {
  static constexpr int32_t kNoDispatch = -1;

  MethodKind kind;
  BasicType result_type;
  uint16_t argument_slots;  // With the receiver.
  uint16_t max_locals;      // Equal to argument_slots when there is no bytecode.
  uint16_t max_stack;
  uint16_t builtin_index;
  // In the vtable, or in an interface's itable entry if the holder is one. kNoDispatch if calls need no selection.
  int32_t dispatch_index;
  // Where compiled code calls; see objects/frame.h. It leads to the interpreter unless `compiled` is set.
  Shared<const void*> entry;
  // The interpreter's private copy of `code`, which it rewrites as instructions link. Made at the first call.
  Shared<uint8_t*> quick_code;
  // Count down; relaxed, as a lost update only delays a compilation.
  Shared<int32_t> calls_left;
  Shared<int32_t> loops_left;
  Class* holder;
  ConstantPool* pool;
  Shared<CompiledCode*> compiled;
  Shared<MethodProfile*> profile;  // What the compiler knows of the method's past.
  Shared<void*> native_function;
  Shared<ReferenceMaps*> reference_maps;

  // Annotations, honoured in privileged classes only. Every method of a hidden class is hidden.
  bool is_hidden : 1;
  bool is_lambda_form : 1;
  bool is_caller_sensitive : 1;
  bool is_scoped : 1;
  bool has_reserved_stack_access : 1;
  bool changes_current_thread : 1;
  bool force_inline : 1;
  bool dont_inline : 1;
  bool is_intrinsic_candidate : 1;
  // Set once a loaded class overrides the method.
  Shared<bool> is_overridden;

  const Symbol* name;
  const Symbol* descriptor;
  Bytes code;  // Never changes once the class is linked, and then has no jsr or ret.
  std::span<ExceptionHandler> handlers;
  std::span<LineNumber> inlined_lines;  // Replaces LineNumberTable if subroutines were inlined.
  Attributes attributes;
  Attributes code_attributes;

  bool is_synchronized() const { return access_flags & kAccSynchronized; }
  bool is_native() const { return access_flags & kAccNative; }
  bool is_constructor() const { return name->view() == "<init>"; }
  bool is_class_initializer() const { return name->view() == "<clinit>"; }
  // -1 if unknown, -2 for a native method.
  int line_at(uint32_t bci) const;
};
static_assert(std::is_trivially_copyable_v<Method>);

}  // namespace weft
