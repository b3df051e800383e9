#include "jit/routines/routines.h"

#include <csetjmp>

#include "base/flags.h"
#include "base/sanitizers.h"
#include "jit/routines/authoring.h"
#include "threads/handles.h"

namespace weft::jit {
namespace {

// Set while the interpreter runs a routine.
[[gnu::tls_model("initial-exec")]] constinit thread_local Thread* pausing_thread = nullptr;
// Only the thread and its own signal handler touch it.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::jmp_buf* volatile fault_exit = nullptr;

// For AVX the builtin also checks that the kernel saves the registers.
Processor identify_processor() {
  bool has_avx2 = flags.UseCpuExtensions && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                  __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul");
  if (!has_avx2) return {&kernels::sse4::kText, nullptr, false};
  bool has_sha = flags.UseSHA && __builtin_cpu_supports("sha");
  bool has_avx512 = flags.UseAVX512 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
                    __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("vaes") &&
                    __builtin_cpu_supports("vpclmulqdq");
  if (has_avx512) return {&kernels::avx512::kText, &kernels::avx512::kCoding, has_sha};
  return {&kernels::avx2::kText, &kernels::avx2::kCoding, has_sha};
}

// Whoever watches accesses sees those of the library's own code, but not a routine's.
bool routines_are_on() { return flags.UseLibraryRoutines && !kThreadSanitizer && !kAddressSanitizer; }

std::span<const Routine> all_routines() {
  static const std::vector<Routine>& routines = *[] {
    auto* list = new std::vector<Routine>;  // Daemon threads outlive static destructors.
    if (!routines_are_on()) return list;
    processor = identify_processor();
    for (auto add : {add_system_routines, add_string_routines, add_array_routines, add_big_integer_routines})
      add(*list);
    if (!processor.coding) return list;
    for (auto add : {add_coding_routines, add_digest_routines, add_cipher_routines, add_sort_routines}) add(*list);
    return list;
  }();
  return routines;
}

bool stands_for(const Routine& routine, const Method& method) {
  return routine.name == method.name->view() && routine.descriptor == method.descriptor->view();
}

}  // namespace

const Routine* find_routine(const Method& method) {
  if (is_bound_to_routine(method)) return &all_routines()[method.builtin_index - 1];
  if (method.kind != MethodKind::kBuiltin) return nullptr;
  for (const Routine& routine : all_routines()) {
    if (stands_for(routine, method) && routine.class_name == method.holder->name->view()) return &routine;
  }
  return nullptr;
}

void bind_routines(Class& klass) {
  std::span<const Routine> routines = all_routines();
  std::string_view class_name = klass.name->view();
  for (const Routine& routine : routines) {
    if (routine.class_name != class_name) continue;
    auto method = std::ranges::find_if(klass.methods, [&](const Method& each) { return stands_for(routine, each); });
    // A patched class may lack the method; in the JDK's own that is a mistake in the table.
    WEFT_ASSERT(method != klass.methods.end());
    if (method == klass.methods.end() || method->kind == MethodKind::kBuiltin) continue;
    method->builtin_index = static_cast<uint16_t>(&routine - routines.data() + 1);
    method->dont_inline = true;
  }
}

size_t routine_count() { return all_routines().size(); }

std::optional<Slot> run_routine(Thread& self, const Method& method, Slot* locals) {
  const Routine& routine = all_routines()[method.builtin_index - 1];
  pausing_thread = &self;
  std::optional<Slot> result = routine.call_with_slots(locals - routine.traits.skips_receiver);
  pausing_thread = nullptr;
  return result;
}

bool may_pause() { return pausing_thread != nullptr; }

void pause_keeping(std::span<Ref> objects) {
  Thread& self = *pausing_thread;
  if (objects.empty()) return self.poll();
  Rooted kept(self, objects.front());
  pause_keeping(objects.subspan(1));
  objects.front() = kept.get();
}

uint32_t LibraryField::look_up(const Class& klass) {
  for (const Field& field : klass.fields) {
    if (field.is_static() || field.name->view() != name_) continue;
    offset_.store_relaxed(field.offset);
    return field.offset;
  }
  WEFT_CHECK(klass.super);
  return look_up(*klass.super);
}

// Nothing is rooted or locked while a kernel runs, so its frames can be dropped.
Answer read_mapping(FunctionRef<Answer()> read) {
  std::jmp_buf exit;
  if (_setjmp(exit) != 0) return kDeclined;
  fault_exit = &exit;
  Answer answer = read();
  fault_exit = nullptr;
  return answer;
}

bool routine_expects_faults() { return fault_exit != nullptr; }

void decline_after_fault() {
  std::jmp_buf* exit = fault_exit;
  fault_exit = nullptr;
  _longjmp(*exit, 1);
}

}  // namespace weft::jit
