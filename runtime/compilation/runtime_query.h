// The runtime's answers to the compiler's questions.
#pragma once

#include "jit/frontend/vm_query.h"

namespace weft {

class RuntimeQuery final : public jit::VmQuery {
 public:
  // Also hands the back end its entry points.
  explicit RuntimeQuery(Thread& self);

  Class* resolve_class(ConstantPool& pool, uint32_t index) override;
  Field* resolve_field(ConstantPool& pool, uint32_t index) override;
  Method* resolve_method(ConstantPool& pool, uint32_t index) override;
  Method* select_special(const Class& caller, Class& referenced, Method& resolved) override;
  const LinkedCall* linked_dynamic_call(const Method& method, uint32_t bci) override;
  Class* find_class(const Class* context, std::string_view name) override;
  Class& primitive_array_class(BasicType element) override;
  bool is_boot_class(const Class& klass) override;
  bool prepare_to_interpret(Method& method) override;
  Ref stand_in() override;
  const jit::RuntimeCalls& runtime_calls() override;

 private:
  Thread& self_;
};

}  // namespace weft
