// All that the front end knows of the runtime above it. Metadata and the heap it reads directly.
#pragma once

#include <string_view>

#include "objects/class.h"
#include "threads/thread.h"

namespace weft::jit {

// Something that compiled code takes for granted. The code is discarded before it stops being true.
struct Assumption {
  enum class Kind : uint8_t { kNoSubclass, kNotOverridden, kCallSiteTarget };

  Kind kind;
  Class* klass = nullptr;  // The class without a subclass, or the holder of `method`.
  Method* method = nullptr;
  uint32_t call_site = 0, target = 0;  // Indices of object constants.

  bool operator==(const Assumption&) const = default;
};

// What generated code calls through CallRuntime. Each is a safepoint, and has thrown if it leaves an exception pending.
struct RuntimeCalls {
  void (*throw_null_pointer)(Thread& self);
  void (*throw_division_by_zero)(Thread& self);
  void (*throw_index_out_of_bounds)(Thread& self, int32_t index, int32_t length);
  void (*throw_class_cast)(Thread& self, const Class& actual, const Class& wanted);
  void (*throw_array_store)(Thread& self, const Class& actual);
  void (*initialize_class)(Thread& self, Class& klass);
  // The lengths are in the first slots of Thread::arguments.
  Ref (*new_multi_array)(Thread& self, const Class& array_class, int32_t dimensions);
  // Deoptimises the thread's frames now and then, for -XX:StressDeoptimizeInterval.
  void (*stress_deoptimization)(Thread& self);
};

// No function loads a class, runs Java code or throws: they give null instead. All may be safepoints.
class VmQuery {
 public:
  virtual ~VmQuery() = default;

  virtual Class* resolve_class(ConstantPool& pool, uint32_t index) = 0;
  virtual Field* resolve_field(ConstantPool& pool, uint32_t index) = 0;
  virtual Method* resolve_method(ConstantPool& pool, uint32_t index) = 0;
  virtual Method* select_special(const Class& caller, Class& referenced, Method& resolved) = 0;
  virtual const LinkedCall* linked_dynamic_call(const Method& method, uint32_t bci) = 0;
  // As `context` sees it, or the boot loader for null.
  virtual Class* find_class(const Class* context, std::string_view name) = 0;
  virtual Class& primitive_array_class(BasicType element) = 0;
  virtual bool is_boot_class(const Class& klass) = 0;
  // Makes sure that deoptimisation can build a frame for `method`. False if there is no memory for that.
  virtual bool prepare_to_interpret(Method& method) = 0;
  // The same object each time, which no program can reach; see Graph::stand_in.
  virtual Ref stand_in() = 0;
  virtual const RuntimeCalls& runtime_calls() = 0;
};

}  // namespace weft::jit
