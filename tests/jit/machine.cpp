#include "tests/jit/machine.h"

#include "base/virtual_memory.h"
#include "gc/card_barrier.h"
#include "gc/heap.h"
#include "gc/snapshot_barrier.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"

// weft_test_enter(thread, method, registers, java_stack) calls the method as compiled code would.
// weft_test_continue(thread, rsp, pc) drops the C frames since then and goes on in machine code.
asm(R"(
  .intel_syntax noprefix
  .text
weft_test_enter:
  push rbx; push rbp; push r12; push r13; push r14; push r15; push rax
  mov [r8], rsp
  mov [rip + weft_test_c_stack], rsp
  mov r15, rdi; mov rax, rsi; mov rbx, rdx; mov rsp, rcx; mov r14, r9
  mov rdi, [rbx]; mov rsi, [rbx + 8]; mov rdx, [rbx + 16]; mov rcx, [rbx + 24]
  mov r8, [rbx + 32]; mov r9, [rbx + 40]; mov r10, [rbx + 48]; mov r11, [rbx + 56]
  call r14
weft_test_leave:
  mov rsp, [rip + weft_test_c_stack]
  pop r15; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx
  ret
weft_test_continue:
  mov r15, rdi; mov rsp, rsi
  jmp rdx
weft_test_interpret:
  mov byte ptr [rip + weft_test_interpreted], 1
  mov rax, rdi
  jmp weft_test_leave
  .data
weft_test_c_stack: .quad 0
weft_test_interpreted: .byte 0
  .text
  .att_syntax
)");

#pragma GCC visibility push(hidden)
extern "C" {
weft::Slot weft_test_enter(weft::Thread* self, weft::Method* method, const weft::Slot* registers,
                           weft::Slot* java_stack, void** c_stack_top, const void* entry);
[[noreturn]] void weft_test_continue(weft::Thread* self, weft::Slot* stack, const void* pc);
[[noreturn]] void weft_test_leave();
void weft_test_interpret();
extern bool weft_test_interpreted;
}
#pragma GCC visibility pop

namespace weft::jit {
namespace {

constexpr size_t kLowMemorySize = 16 * kMiB;
constexpr size_t kTestCardsSize = kLowAddressLimit >> kCardShift;

Outcome* outcome_so_far = nullptr;

void record_deoptimization(Thread& self) {
  CompiledFrame frame = newest_frame(self);
  *outcome_so_far = {Outcome::kDeoptimized, frame.call_result(), frame.reason(), frame.read_scopes()};
  weft_test_leave();
}

void unwind_compiled_frames(Thread& self) {
  for (Slot* slot = self.last_frame.return_slot(); *slot != to_slot(&weft_test_leave);) {
    CompiledFrame frame(slot);
    if (const void* pad = frame.landing_pad()) weft_test_continue(&self, slot + 1, pad);
    slot = frame.caller().return_slot();
  }
  outcome_so_far->kind = Outcome::kThrew;
  weft_test_leave();
}

}  // namespace

MachineTest::MachineTest() : saved_cards_(card_table_base) {
  current_ = this;
  size_t size = kLowMemorySize + kTestCardsSize;
  low_memory_ = {reserve_memory_within(kPreferredCardTable, 16 * kMiB, kLowAddressLimit, size, Protection::kReadWrite),
                 size};
  card_table_base = reinterpret_cast<uint8_t*>(low_memory_.data() + kLowMemorySize);
  snapshot_barrier_switch = allocate_low<uint8_t>();
  frame_transitions.enter_interpreter = address_of(weft_test_interpret);
  runtime_entries = {
      .new_instance = [](Thread& thread, const Class& klass) { return current_->allocate_slowly(thread, klass, -1); },
      .new_array = [](Thread& thread, const Class& klass,
                      int32_t length) { return current_->allocate_slowly(thread, klass, length); },
      .deoptimize = record_deoptimization,
      .unwind = unwind_compiled_frames};
}

MachineTest::~MachineTest() {
  for (CompiledCode* code : codes_) CompiledCode::destroy(code);
  release_memory(low_memory_.data(), low_memory_.size());
  self->tlab = {};
  self->pending_exception = nullptr;
  flags = saved_flags_;
  runtime_entries = saved_entries_;
  frame_transitions = saved_transitions_;
  card_table_base = saved_cards_;
  snapshot_barrier_switch = nullptr;
}

Method& MachineTest::compile(Graph& graph) {
  auto& method = *allocate_low<Method>();
  CompiledCode* code = codes_.emplace_back(generate_code(graph, {.method = &method}).code);
  WEFT_CHECK(code != nullptr);
  method.compiled.store_relaxed(code);
  method.entry.store_relaxed(code->entry);
  return method;
}

Method& MachineTest::compile(std::string_view text, std::initializer_list<const void*> addresses) {
  std::string filled(text);
  for (size_t at = filled.find('$'); at != std::string::npos; at = filled.find('$'))
    filled.replace(at, 2, std::to_string(to_slot(addresses.begin()[filled[at + 1] - '0'])));
  Arena arena;
  Graph graph(arena);
  std::string fault = parse_graph(filled, graph);
  if (fault.empty()) fault = verify(graph);
  if (!fault.empty()) fatal(fault);
  return compile(graph);
}

Outcome MachineTest::run(Method& method, std::span<const Slot> arguments) {
  Slot registers[kArgumentRegisters] = {};
  for (size_t i = 0; i < arguments.size(); ++i)
    (i < kArgumentRegisters ? registers : self->arguments)[i] = arguments[i];
  Outcome outcome;
  outcome_so_far = &outcome;
  weft_test_interpreted = false;
  self->pending_exception = nullptr;
  Slot result =
      weft_test_enter(&*self, &method, registers, self->stack_base, &self->c_stack_top, method.entry.load_relaxed());
  outcome_so_far = nullptr;
  self->last_frame = {};
  if (outcome.kind == Outcome::kReturned) outcome.result = result;
  if (weft_test_interpreted) outcome.kind = Outcome::kInterpreted;
  return outcome;
}

void* MachineTest::allocate_low_bytes(size_t size) {
  void* start = low_memory_.data() + low_used_;
  low_used_ += align_up(size, kClassAlignment);
  WEFT_CHECK(low_used_ <= kLowMemorySize);
  return start;
}

Class& MachineTest::new_class(const Class* super) {
  auto& klass = *allocate_low<Class>();
  klass.instance_size = 24;
  if (super) {
    std::copy_n(super->display, Class::kDisplayDepth, klass.display);
    klass.depth = static_cast<uint8_t>(super->depth + 1);
  }
  klass.display[klass.depth] = &klass;
  return klass;
}

Ref MachineTest::new_object(const Class& klass) {
  return make_instance(allocate_low<std::byte>(klass.instance_size), klass);
}

}  // namespace weft::jit
