#include "runtime/exploration/early_linking.h"

#include <algorithm>
#include <vector>

#include "objects/bytecodes.h"
#include "runtime/interpreter/calls.h"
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
// A program with this many of its classes on the stack is taken to run under a test framework.
constexpr size_t kFewestClassesOfFramework = 8;

constinit KnownMethod find_number_symbols("java/text/DecimalFormatSymbols", "getInstance",
                                          "()Ljava/text/DecimalFormatSymbols;");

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

// A failure shows again where the program meets it.
template <typename T>
bool succeeds(Thread& self, Result<T> result) {
  self.pending_exception = nullptr;
  return result.ok();
}

void link_instructions(Thread& self, Class& klass) {
  for (Method& method : klass.methods) {
    for (uint32_t bci = 0; bci < method.code.size(); bci += instruction_length(method.code, bci))
      succeeds(self, link_instruction(self, method, bci));
  }
}

void link_classes_near(Thread& self, Class& first) {
  std::vector<Class*> classes{&first};
  for (size_t done = 0; done < std::min(classes.size(), kMostClassesLinked); ++done) {
    Class& klass = *classes[done];
    if (!succeeds(self, link_class(self, klass))) continue;
    for (uint32_t index = 1; index < klass.pool->length; ++index) {
      if (klass.pool->tag_at(index) != ConstantTag::kClass || !succeeds(self, resolve_class(self, *klass.pool, index)))
        continue;
      Class* used = klass.pool->resolved_at<Class>(index);
      if (is_worth_linking(*used) && std::ranges::count(classes, used) == 0) classes.push_back(used);
    }
    link_instructions(self, klass);
  }
}

// Every run returns through these classes, formats a report and calls System.exit, which looks for a logger.
void prepare_for_report(Thread& self, const std::vector<Class*>& callers) {
  for (Class* caller : callers) link_instructions(self, *caller);
  if (Result<Method*> find = find_number_symbols.get(self); succeeds(self, find))
    succeeds(self, call(self, *find.value()));
  succeeds(self, KnownClass("jdk/internal/logger/BootstrapLogger$DetectBackend").initialize(self));
}

}  // namespace

void link_ahead(Thread& self) {
  // Every run ends with it.
  succeeds(self, KnownClass("java/lang/Shutdown").initialize(self));
  std::vector<Class*> callers;
  walk_activations(self, [&](Method& method, uint32_t) {
    if (!method.is_hidden && !model::is_library_method(method) && std::ranges::count(callers, method.holder) == 0)
      callers.push_back(method.holder);
    return true;
  });
  if (!callers.empty()) link_classes_near(self, *callers[0]);
  if (callers.size() >= kFewestClassesOfFramework) prepare_for_report(self, callers);
}

}  // namespace weft::exploration
