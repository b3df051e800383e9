#include "jit/x86/emitter.h"

#include <algorithm>

#include "base/flags.h"
#include "jit/x86/emit.h"
#include "objects/code_cache.h"

namespace weft::jit {

CompiledCode* emit_x86(const Graph& graph, const Allocation& allocation, const CodeRequest& request) {
  const Stubs* shared = stubs();
  return shared ? Emitter(graph, allocation, request, *shared).emit() : nullptr;
}

Emitter::Emitter(const Graph& graph, const Allocation& allocation, const CodeRequest& request, const Stubs& stubs)
    : graph_(graph),
      allocation_(allocation),
      request_(request),
      stubs_(stubs),
      layout_(graph, allocation),
      site_encoder_(allocation),
      literals_(&graph.arena()),
      readers_(kRegisterCount + allocation.slot_count + 1) {}

CompiledCode* Emitter::emit() {
  survey();
  emit_prologue();
  for (size_t i = 0; i < layout_.order.size(); ++i) {
    next_block_ = i + 1 < layout_.order.size() ? layout_.order[i + 1] : nullptr;
    emit_block(*layout_.order[i]);
  }
  emit_tail();
  return install();
}

void Emitter::survey() {
  // A method that calls nothing can use this much of the stack's slack.
  constexpr uint32_t kUncheckedFrameBytes = 512;
  bool has_sites = false, calls = false;
  size_t counters = 0;
  for (const Block* block : graph_.blocks) {
    block_labels_.push_back(new_label());
    for (const Node* node : block->nodes) {
      has_sites |= node->state != nullptr;
      calls |= (effects_of(node->opcode) & kThrows) != 0;
      counters += node->is(Opcode::kGuard) && flags.DeoptimizeAtGuards > 0;
    }
  }
  if (has_sites || allocation_.slot_count > 0) frame_bytes_ = (1 + allocation_.slot_count) * sizeof(Slot);
  checks_stack_ = !request_.is_osr && (calls || frame_bytes_ > kUncheckedFrameBytes);
  data_bytes_ = align_up((graph_.object_count() + counters) * sizeof(Slot), kCodeAlignment);
}

void Emitter::emit_prologue() {
  if (frame_bytes_ != 0) sub(rsp, frame_bytes_);
  if (!checks_stack_ && !request_.counts_runs) return;
  // The interpreter runs the call if its own frame fits, and otherwise throws.
  Label interpret = out_of_line([this] {
    pop_frame();
    mov(scratch(), to_slot(frame_transitions.enter_interpreter));
    jmp(scratch());
  });
  if (request_.counts_runs) spend_budget(kTicksOfACall, interpret);
  if (!checks_stack_) return;
  cmp(rsp, ptr[in_thread(offsetof(Thread, stack_limit))]);
  jump_if(Flag::kBelow, interpret);
}

void Emitter::pop_frame() {
  if (frame_bytes_ != 0) add(rsp, frame_bytes_);
}

void Emitter::emit_block(const Block& block) {
  constexpr uint8_t kLoopAlignment = 32;
  if (layout_.is_aligned[block.index]) align_to(kLoopAlignment);
  bind(block_labels_[block.index]);
  for (const Node* phi : block.phis) store_if_spilled(*phi);
  position_ = allocation_.liveness.start_of(block);
  for (const Node* node : block.nodes) {
    node_ = node;
    for (const Move& move : allocation_.moves_in(allocation_.instructions[++position_].moves)) {
      if (move.to != kNowhere) transfer({move.source, move.from}, {move.target, move.to});
    }
    emit_node();
    store_if_spilled(*node);
  }
}

void Emitter::emit_node() {
  if (node_->lane != BasicType::kVoid) return emit_vector_node();
  switch (node_->opcode) {
    case Opcode::kEndVectors: return vzeroupper();
    case Opcode::kParameter: return emit_parameter();
    case Opcode::kThread: return mov(result_gpr(), gpr(kThreadRegister));
    case Opcode::kConvert: return emit_conversion();
    case Opcode::kBitcast: return load(result(), input(0));
    case Opcode::kCompare: return emit_compare();
    case Opcode::kTest: return emit_test();
    case Opcode::kSelect: return emit_select();
    case Opcode::kLoad: return emit_load();
    case Opcode::kStore: return emit_store();
    case Opcode::kCompareAndSet:
    case Opcode::kCompareAndExchange: return emit_compare_and_swap();
    case Opcode::kGetAndAdd:
    case Opcode::kGetAndSet: return emit_exchange();
    case Opcode::kFence: return emit_fence();
    case Opcode::kSpinWait: return pause();
    case Opcode::kKeepAlive: return;
    case Opcode::kObserve: return emit_observe();
    case Opcode::kClassOf: return emit_class_of();
    case Opcode::kArrayLength: return mov(result_gpr(), ptr[input_gpr(0) + kArrayLengthOffset]);
    case Opcode::kSelectInterface: return emit_select_interface();
    case Opcode::kNew: return emit_new();
    case Opcode::kNewArray: return emit_new_array();
    case Opcode::kMonitorEnter: return emit_monitor_enter();
    case Opcode::kMonitorExit: return emit_monitor_exit();
    case Opcode::kPoll: return emit_poll();
    case Opcode::kGuard: return emit_guard();
    case Opcode::kCall:
    case Opcode::kCallRuntime:
    case Opcode::kCallLeaf: return emit_call();
    case Opcode::kTakeException:
      mov(result_gpr(), ptr[in_thread(offsetof(Thread, pending_exception))]);
      return mov(qword[in_thread(offsetof(Thread, pending_exception))], 0);
    case Opcode::kJump:
    case Opcode::kCatch: return emit_jump();
    case Opcode::kBranch: return emit_branch();
    case Opcode::kSwitch: return emit_switch(node_->block->cases);
    case Opcode::kReturn: return emit_return();
    case Opcode::kThrow:
      store(qword[in_thread(offsetof(Thread, pending_exception))], input(0));
      pop_frame();
      return jump_to_stub(stubs_.unwind);
    case Opcode::kDeoptimize: return deoptimize_here();
    case Opcode::kUnreachable: return ud2();
    default: return is_floating(node_->type) ? emit_floating_operation() : emit_integer_operation();
  }
}

void Emitter::emit_parameter() {
  auto slot = static_cast<size_t>(node_->value);
  if (slot >= kArgumentRegisters) {
    Memory passed = ptr[in_thread(offsetof(Thread, arguments) + slot * sizeof(Slot))];
    return is_floating(node_->type) ? movsd(xmm(result()), passed) : mov(result_gpr(), passed);
  }
  if (node_->type == Type::kInt) return mov(result_gpr(), result_gpr());
  load(result(), {node_, kArgumentLocations[slot]});
}

void Emitter::emit_jump() {
  const Block& block = *node_->block;
  for (const Move& move : allocation_.moves_in(allocation_.jump_moves[block.index])) {
    if (move.to != kNowhere) transfers_.push_back({{move.source, move.from}, {move.target, move.to}});
  }
  emit_transfers();
  if (!falls_into(*block.successors[0])) jump(label_of(*block.successors[0]));
}

void Emitter::emit_branch() {
  Flag flag = emit_condition();
  const Block *taken = node_->block->successors[0], *other = node_->block->successors[1];
  if (falls_into(*taken) || (!falls_into(*other) && other->frequency > taken->frequency)) {
    std::swap(taken, other);
    flag = !flag;
  }
  jump_if(flag, label_of(*taken));
  if (!falls_into(*other)) jump(label_of(*other));
}

// A binary search that ends in tables where the keys are dense, and in a few comparisons elsewhere.
void Emitter::emit_switch(std::span<const SwitchCase> cases) {
  constexpr size_t kMostComparisons = 3, kMostEntriesPerCase = 4;
  auto target = [this](uint32_t successor) { return label_of(*node_->block->successors[successor]); };
  Gpr key = input_gpr(0);
  if (cases.size() <= kMostComparisons) {
    for (SwitchCase entry : cases) {
      cmp(key, immediate(entry.key));
      jump_if(Flag::kEqual, target(entry.successor));
    }
    return jump(target(0));
  }
  int64_t lowest = cases.front().key, span = cases.back().key - lowest;
  if (static_cast<size_t>(span) >= kMostEntriesPerCase * cases.size()) {
    size_t half = cases.size() / 2;
    Label upper = new_label();
    cmp(key, immediate(cases[half].key));
    jump_if(Flag::kGreaterEqual, upper);
    emit_switch(cases.first(half));
    bind(upper);
    return emit_switch(cases.subspan(half));
  }
  mov(scratch(Type::kInt), key);
  if (lowest != 0) sub(scratch(Type::kInt), immediate(lowest));
  cmp(scratch(Type::kInt), immediate(span));
  jump_if(Flag::kAbove, target(0));
  auto& [table, entries] = jump_tables_.emplace_back(new_label(), std::vector<Label>(span + 1, target(0)));
  for (SwitchCase entry : cases) entries[entry.key - lowest] = target(entry.successor);
  jmp(ptr[scratch() * 8]);
  linker_.refer_absolute(getSize(), table);
}

void Emitter::emit_return() {
  if (!node_->inputs.empty()) load(kRax, input(0));
  pop_frame();
  ret();
}

void Emitter::emit_call() {
  for_each_argument(
      *node_, [&](size_t index, Location reg) { transfers_.push_back({input(index), {node_->input(index), reg}}); },
      [&](size_t index, uint32_t slot) {
        store(qword[in_thread(offsetof(Thread, arguments) + slot * sizeof(Slot))], input(index));
      });
  emit_transfers();

  if (node_->is(Opcode::kCallLeaf)) {
    // C preserves the scratch register.
    mov(scratch(), rsp);
    mov(rsp, ptr[in_thread(offsetof(Thread, c_stack_top))]);
    mov(rax, static_cast<uint64_t>(node_->value));
    call(rax);
    mov(rsp, scratch());
  } else {
    if (node_->is(Opcode::kCall)) {
      call(ptr[rax + offsetof(Method, entry)]);
    } else {
      mov(scratch(), static_cast<uint64_t>(node_->value));
      call_stub(stubs_.call_vm);
    }
    record_site();
    if (node_->is(Opcode::kCall)) nop();  // See CompiledFrame::mark().
    if (is_floating(node_->type)) load(result(), {node_, kRax});
  }
  if (node_->type == Type::kInt && allocation_.liveness.is_used(*node_)) mov(eax, eax);
}

void Emitter::deoptimize_here() {
  call_stub(stubs_.deoptimize);
  record_site(node_->reason);
}

void Emitter::record_site(uint16_t reason) {
  CallSite site{};
  site.reason = reason;
  site.landing_offset = node_->on_throw == OnThrow::kDeoptimize ? CallSite::kDeoptimizes : CallSite::kUnwinds;
  site_encoder_.describe(*node_, position_, site);
  sites_.push_back({site, here(), node_->on_throw == OnThrow::kCatch ? node_->block->successors[1] : nullptr});
}

void Emitter::emit_tail() {
  // A slow path may add another.
  for (size_t i = 0; i < slow_paths_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    SlowPath path = slow_paths_[i];
    node_ = path.node;
    position_ = path.position;
    bind(path.entry);
    path.emit();
  }
  end_of_instructions_ = here();
  align_to(sizeof(Slot));
  for (const auto& [table, entries] : jump_tables_) {
    bind(table);
    for (Label target : entries) {
      dd(0);
      linker_.refer_absolute(getSize(), target);
      dd(0);
    }
  }
  for (auto [bits, label] : literals_) {
    bind(label);
    dq(static_cast<uint64_t>(bits));
  }
}

CompiledCode* Emitter::install() {
  auto code = std::make_unique<CompiledCode>();
  code->blob = allocate_code(data_bytes_ + lay_out(), code.get());
  if (code->blob.empty()) return nullptr;
  std::byte* entry = std::fill_n(code->blob.data(), data_bytes_, std::byte{});
  copy_to(entry);
  code->method = request_.method;
  code->entry = entry;
  code->constants = {reinterpret_cast<Ref*>(code->blob.data()), graph_.object_count()};
  code->instruction_bytes = linker_.offset_of(end_of_instructions_);
  for (auto [access, failure] : null_checks_)
    code->null_checks.push_back({linker_.offset_of(access), linker_.offset_of(failure)});
  code->frame_slots = frame_bytes_ / sizeof(Slot);
  code->metadata = site_encoder_.metadata();
  code->sites.reserve(sites_.size());
  for (auto [site, return_label, handler] : sites_) {
    site.return_offset = linker_.offset_of(return_label);
    if (handler) site.landing_offset = linker_.offset_of(label_of(*handler));
    code->sites.push_back(site);
  }
  return code.release();
}

}  // namespace weft::jit
