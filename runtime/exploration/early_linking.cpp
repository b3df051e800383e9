#include "runtime/exploration/early_linking.h"

#include <algorithm>
#include <vector>

#include "objects/bytecodes.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/interpreter/linking.h"
#include "runtime/interpreter/quick_code.h"
#include "runtime/invoke/call_sites.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/loading/resolution.h"
#include "runtime/model/frame_reader.h"
#include "threads/stack_walk.h"

namespace weft::exploration {
namespace {

constexpr size_t kMostClassesLinked = 32;

// A bootstrap method of the application's own might have effects.
bool has_library_bootstrap(const ConstantPool& pool, uint32_t index) {
  uint16_t method = read_u16(pool.entry_at(read_u16(pool.bootstrap_methods[pool.first_at(index)])) + 1);
  return pool.class_name_at(pool.first_at(method)).starts_with("java/lang/");
}

Result<> link_instruction(Thread& self, Method& method, uint32_t bci) {
  ConstantPool& pool = *method.pool;
  Opcode opcode = opcode_at(method.code, bci);
  if (!is_invoke(opcode)) return {};
  uint16_t index = pool_index_at(method.code, bci);
  if (opcode != Opcode::kInvokeDynamic) {
    Method* target = TRY(resolve_method(self, pool, index));
    return is_signature_polymorphic(*target) ? link_polymorphic_call(self, pool, index, *target) : Result<>();
  }
  if (model::is_library_method(method) || !has_library_bootstrap(pool, index) || !ensure_quick_code(method)) return {};
  InterpretedFrame frame{.method = &method, .pc = method.quick_code.load_acquire() + bci};
  TRY(link_call(self, frame));
  return {};
}

bool is_worth_linking(const Class& klass) {
  return !klass.is_array() &&
         (klass.loader_data != &boot_loader_data() || klass.name->view().starts_with("java/util/concurrent/"));
}

}  // namespace

void link_ahead(Thread& self) {
  auto succeeds = [&](auto result) {
    self.pending_exception = nullptr;
    return result.ok();
  };
  // Every run ends with it.
  succeeds(KnownClass("java/lang/Shutdown").initialize(self));
  std::vector<Class*> classes;
  walk_activations(self, [&](Method& method, uint32_t) {
    if (!method.is_hidden && !model::is_library_method(method)) classes.push_back(method.holder);
    return classes.empty();
  });
  for (size_t done = 0; done < std::min(classes.size(), kMostClassesLinked); ++done) {
    Class& klass = *classes[done];
    if (!succeeds(link_class(self, klass))) continue;
    for (uint32_t index = 1; index < klass.pool->length; ++index) {
      if (klass.pool->tag_at(index) != ConstantTag::kClass || !succeeds(resolve_class(self, *klass.pool, index)))
        continue;
      Class* used = klass.pool->resolved_at<Class>(index);
      if (is_worth_linking(*used) && std::ranges::count(classes, used) == 0) classes.push_back(used);
    }
    for (Method& method : klass.methods) {
      for (uint32_t bci = 0; bci < method.code.size(); bci += instruction_length(method.code, bci))
        succeeds(link_instruction(self, method, bci));
    }
  }
}

}  // namespace weft::exploration
