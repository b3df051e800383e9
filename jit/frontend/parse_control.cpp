// Scopes, blocks and frame states.
#include <algorithm>

#include "base/flags.h"
#include "jit/frontend/parser.h"
#include "jit/passes/passes.h"
#include "objects/descriptor.h"

namespace weft::jit {
namespace {

// Deoptimisation must be able to build the frame in the slack below the stack's limit.
constexpr uint32_t kMaxFrameSlots = 2048;
constexpr size_t kMaxCompiledCodeBytes = 16000;
constexpr size_t kMaxCompiledHandlers = 4096;
// The time and memory of all later stages follow these.
constexpr size_t kMaxParsedNodes = 150'000, kMaxCopiedSlots = 4'000'000;
constexpr uint64_t kMaxFlowSteps = 100'000'000;
constexpr uint32_t kRecompilationsThatPrune = 16;
constexpr uint32_t kRecompilationsThatFoldCallSites = 12;
constexpr float kAssumedIterations = 8;

uint32_t recompilations_of(const Method& method) {
  const MethodProfile* profile = method.profile.load_acquire();
  return profile ? profile->recompilations.load_relaxed() : 0;
}

}  // namespace

bool can_compile(const GraphRequest& request) {
  const Method& method = request.method;
  if (request.osr_bci && method.max_locals >= kMaxArgumentSlots) return false;
  // The interpreter registers finalizable objects as Object.<init> returns. Compiled callers do so themselves.
  if (!method.holder->super && method.is_constructor()) return false;
  return method.kind == MethodKind::kBytecode && method.code.size() <= kMaxCompiledCodeBytes &&
         method.handlers.size() <= kMaxCompiledHandlers &&
         uint32_t{method.max_locals} + method.max_stack <= kMaxFrameSlots;
}

bool build_graph(Thread& self, VmQuery& vm, const GraphRequest& request, Graph& graph, Constants& constants) {
  return Parser(self, vm, request, graph, constants).parse();
}

Parser::Parser(Thread& self, VmQuery& vm, const GraphRequest& request, Graph& graph, Constants& constants)
    : self_(self),
      vm_(vm),
      request_(request),
      graph_(graph),
      constants_(constants),
      build_(graph, constants, vm),
      facts_(build_.facts()),
      prunes_unreached_(recompilations_of(request.method) < kRecompilationsThatPrune),
      folds_call_sites_(recompilations_of(request.method) < kRecompilationsThatFoldCallSites) {}

bool Parser::parse() {
  Method& method = request_.method;
  FlowAnalysis flow(method, request_.osr_bci, kMaxFlowSteps);
  if (!flow.is_complete()) return false;
  MethodScope scope{nullptr, method, flow, method.profile.load_acquire(), nullptr};
  if (Ref stand_in = is_full() ? vm_.stand_in() : nullptr) {
    graph_.stand_in = constants_.object(stand_in);
    graph_.stand_in->location = kAnyLocation;
  }
  open_scope(scope);
  if (request_.osr_bci) {
    take_osr_locals(*request_.osr_bci);
  } else {
    take_parameters();
  }
  parse_blocks();
  return !is_too_large();
}

bool Parser::is_too_large() const {
  return graph_.node_id_limit() > kMaxParsedNodes || slots_copied_ > kMaxCopiedSlots;
}

const FlowAnalysis& Parser::flow_of(const Method& method) {
  return flows_.try_emplace(&method, method, std::nullopt, kMaxFlowSteps).first->second;
}

void Parser::open_scope(MethodScope& scope) {
  constants_.depend_on(*scope.method.holder);
  // A handler needs a slot for its exception, and a call one for its appendix.
  scope.slots = graph_.arena().array<Node*>(scope.method.max_locals + scope.method.max_stack + 1);
  scope.top = scope.top_before = scope.method.max_locals;
  scope.targets = graph_.arena().array<MethodScope::Target>(scope.flow.blocks().size());
  scope.entry_frequency = build_.frequency();
  scope_ = &scope;
}

void Parser::enter_method(Arguments arguments) {
  MethodScope& scope = *scope_;
  uint32_t slot = 0;
  for (Node* argument : arguments) {
    scope.slots[slot] = argument;
    slot += argument->type == Type::kLong || argument->type == Type::kDouble ? 2 : 1;
  }
  if (!scope.method.is_synchronized()) return;
  scope.locked = scope.method.is_static() ? constants_.object(scope.method.holder->mirror()) : arguments[0];
  build_.add(Opcode::kMonitorEnter, Type::kVoid, {scope.locked}, make_state(scope, 0, scope.top));
  observe_monitor(Opcode::kMonitorEnter, scope.locked);
}

void Parser::take_parameters() {
  Method& method = scope_->method;
  std::vector<Node*> parameters;
  uint32_t slot = 0;
  auto take = [&](BasicType type) {
    Node* parameter = parameters.emplace_back(build_.add(Opcode::kParameter, type_of(type)));
    parameter->value = std::exchange(slot, slot + slots_of(type));
    return parameter;
  };
  if (!method.is_static()) {
    Node* receiver = take(BasicType::kReference);
    receiver->flags |= kNonNull;
    facts_.set_type(receiver, {method.holder});
  }
  for_each_parameter(method.descriptor->view(), [&](std::string_view descriptor) {
    facts_.set_declared_type(take(basic_type_of(descriptor[0])), *method.holder, descriptor);
  });
  enter_method(parameters);
}

void Parser::take_osr_locals(uint32_t bci) {
  MethodScope& scope = *scope_;
  auto take = [&](uint32_t slot, BasicType type) {
    Node* parameter = build_.add(Opcode::kParameter, type_of(type));
    parameter->value = slot;
    return parameter;
  };
  for (uint32_t local = 0; local < scope.method.max_locals; ++local) {
    if (scope.flow.is_live(bci, local)) scope.slots[local] = take(local, scope.flow.type_of_local(bci, local));
  }
  if (scope.method.is_synchronized()) scope.locked = take(scope.method.max_locals, BasicType::kReference);
}

// In an irreducible method a path can lead back to a block that no other had reached when its turn came.
void Parser::parse_blocks() {
  MethodScope& scope = *scope_;
  scope.entry = build_.block();
  scope.block = scope.flow.blocks().data();
  go_to_block(0, scope);
  for (bool found_any = true; std::exchange(found_any, false);) {
    for (size_t index = 0; index < scope.targets.size(); ++index) {
      MethodScope::Target& target = scope.targets[index];
      if (!target.label.first) continue;
      found_any = !scope.flow.is_reducible();
      self_.poll();
      scope.block = &scope.flow.blocks()[index];
      std::span<Node*> values = build_.bind(target.label);
      std::copy(values.begin(), values.end(), scope.slots.begin());
      scope.top = static_cast<uint32_t>(values.size());
      if (scope.block->is_loop_header || !scope.flow.is_reducible()) begin_loop(target);
      parse_block();
    }
  }
  for (MethodScope::Target& target : scope.targets) {
    bool is_no_loop = scope.flow.is_reducible() && target.header && target.header->predecessors.size() == 1;
    if (is_no_loop) target.header->nodes.erase(target.header->nodes.begin());  // Its poll.
  }
}

// Where loops have several entries, every block is treated as one: nothing learnt within the method holds there.
void Parser::begin_loop(MethodScope::Target& target) {
  MethodScope& scope = *scope_;
  bool is_reducible = scope.flow.is_reducible();
  target.header = build_.begin_loop(is_reducible ? build_.block() : scope.entry, is_reducible);
  target.phis = graph_.arena().array<Node*>(scope.top);
  for (uint32_t slot = 0; slot < scope.top; ++slot) {
    Node*& value = scope.slots[slot];
    bool is_invariant =
        is_reducible && slot < scope.method.max_locals && !scope.flow.is_assigned_in_loop(*scope.block, slot);
    if (!value || is_invariant) continue;
    target.phis[slot] = graph_.new_phi(target.header, value->type);
    graph_.append_input(target.phis[slot], value);
    if (is_full() && is_reducible && value->type == Type::kRef && facts_.is_non_null(value)) {
      if (ObjectType type = facts_.type_of(value); type.is_exact)
        target.phis[slot]->location = location_of(*type.klass);
    }
    value = target.phis[slot];
  }
  if (!scope.block->is_loop_header) return;
  build_.set_frequency(build_.frequency() * kAssumedIterations);
  scope.bci = scope.block->start;
  Node* poll = build_.add(Opcode::kPoll, Type::kVoid, {}, make_state(scope, scope.bci, scope.top));
  if (is_reducible && !has_trapped(Trap::kHoisted))
    poll->value = is_full() && !has_trapped(Trap::kHoistedAside) ? kHoistsLikelyChecks : kHoistsSureChecks;
}

void Parser::parse_block() {
  MethodScope& scope = *scope_;
  scope.next_bci = scope.block->start;
  while (build_.is_reachable() && scope.next_bci < scope.block->end) parse_instruction(scope.next_bci);
  go_to(scope.block->end);
}

void Parser::parse_instruction(uint32_t bci) {
  using enum weft::Opcode;
  MethodScope& scope = *scope_;
  scope.bci = bci;
  scope.next_bci = bci + instruction_length(code(), bci);
  scope.top_before = scope.top;
  scope.state_before = scope.state_in_call = nullptr;
  // Every path then ends at its next instruction, and the graph is thrown away.
  if (is_too_large()) return build_.end(Opcode::kUnreachable);
  Bytecode opcode = opcode_at(code(), bci);
  if (flags.StressDeoptimizeInterval && (is_invoke(opcode) || bci == scope.block->start)) stress_deoptimization();

  constexpr BasicType kElements[] = {BasicType::kInt,       BasicType::kLong, BasicType::kFloat, BasicType::kDouble,
                                     BasicType::kReference, BasicType::kByte, BasicType::kChar,  BasicType::kShort};
  if (std::optional<LocalAccess> access = local_access_at(code(), bci)) return parse_local(*access);
  if (opcode == kNop) return;
  if (opcode <= kSipush) return parse_simple_constant(opcode);
  if (opcode <= kLdc2W) return parse_pool_constant();
  if (opcode <= kSaload) return parse_array_load(kElements[opcode - kIaload]);
  if (opcode <= kSastore) return parse_array_store(kElements[opcode - kIastore]);
  if (opcode <= kSwap) return parse_shuffle(opcode);
  if (opcode <= kLxor) return parse_arithmetic(opcode);
  if (opcode <= kI2s) return parse_conversion(opcode);
  if (opcode <= kDcmpg) return parse_comparison(opcode);
  if (is_conditional_branch(opcode)) return parse_if(opcode, bci);
  if (is_switch(opcode)) return parse_switch();
  if (is_return(opcode)) return parse_return(opcode);
  if (is_field_access(opcode)) return parse_field_access(opcode);
  if (is_invoke(opcode)) return parse_invoke(opcode);
  switch (opcode) {
    case kGoto:
    case kGotoW: return go_to(branch_target(code(), bci));
    case kNew: return parse_new();
    case kNewArray: return parse_new_array(&vm_.primitive_array_class(static_cast<BasicType>(code()[bci + 1])));
    case kAnewArray: {
      Class* element = resolved_class();
      return parse_new_array(element ? element->array_class.load_acquire() : nullptr);
    }
    case kMultiAnewArray: return parse_new_multi_array();
    case kArrayLength: {
      Node* array = pop();
      check_null(array);
      return push(build_.array_length(array));
    }
    case kAthrow: {
      Node* exception = pop();
      check_null(exception);
      return throw_exception(exception);
    }
    case kCheckCast:
    case kInstanceOf: return parse_type_test(opcode);
    case kMonitorEnter:
    case kMonitorExit: return parse_monitor(opcode);
    default: fatal("a subroutine has reached the compiler");
  }
}

// An inlined method returns at once instead of jumping to a return, so that its caller sees each result by itself.
void Parser::go_to(uint32_t bci) {
  MethodScope& scope = *scope_;
  if (!build_.is_reachable()) return;
  if (build_.block()->nodes.empty()) add_checkpoint(bci, scope.top);
  Bytecode opcode = opcode_at(code(), bci);
  if (scope.caller && !scope.locked && is_return(opcode)) {
    uint32_t top = scope.top;
    parse_return(opcode);
    scope.top = top;
  } else {
    go_to_block(scope.flow.successor(*scope.block, bci), scope);
  }
}

void Parser::go_to_block(FlowAnalysis::BlockIndex index, MethodScope& scope, Node* exception) {
  if (!build_.is_reachable()) return;
  const FlowAnalysis::Block& block = scope.flow.blocks()[index];
  MethodScope::Target& target = scope.targets[index];
  std::span<Node*> values =
      graph_.arena().copy<Node*>(scope.slots.first(exception ? scope.method.max_locals + 1 : scope.top));
  slots_copied_ += values.size();
  if (exception) values.back() = exception;
  for (uint32_t local = 0; local < scope.method.max_locals; ++local) {
    if (!scope.flow.is_live(block.start, local)) values[local] = nullptr;
  }
  if (target.header) return build_.jump_back(target.header, target.phis, values);
  // However unlikely a loop's exit is in one iteration, it is taken in the end.
  if (!exception && block.loop_depth < scope.block->loop_depth && build_.frequency() > 0)
    build_.set_frequency(std::max(build_.frequency(), scope.entry_frequency / 2));
  build_.jump(target.label, values);
}

// Loops poll at their headers. Recursion can run as long without one, so a method that calls polls as it returns.
void Parser::parse_return(Bytecode opcode) {
  MethodScope& scope = *scope_;
  if (!scope.caller && has_calls_) build_.add(Opcode::kPoll, Type::kVoid, {}, state_before());
  if (scope.locked) {
    observe_monitor(Opcode::kMonitorExit, scope.locked);
    build_.add(Opcode::kMonitorExit, Type::kVoid, {scope.locked}, state_before())->reason =
        static_cast<uint16_t>(Trap::kInterpret);
  }
  if (opcode == Bytecode::kReturn) return scope.caller ? build_.jump(*scope.returns) : build_.end(Opcode::kReturn);
  Node* result = build_.narrow(scope.method.result_type, pop());
  scope.caller ? build_.jump(*scope.returns, {result}) : build_.end(Opcode::kReturn, {result});
}

void Parser::stress_deoptimization() {
  build_.add(Opcode::kCallRuntime, Type::kVoid, {}, state_before())->value =
      reinterpret_cast<int64_t>(vm_.runtime_calls().stress_deoptimization);
}

void Parser::add_checkpoint(uint32_t bci, uint32_t top, const Node* allocation) {
  if (!graph_.stand_in) return;
  build_.add(Opcode::kCheckpoint, Type::kVoid, {}, make_state(*scope_, bci, top))->value =
      allocation ? allocation->id + 1 : 0;
}

FrameState* Parser::make_state(MethodScope& scope, uint32_t bci, uint32_t top) {
  uint32_t locals = scope.method.max_locals;
  FrameState* caller = scope.caller ? state_in_call(*scope.caller) : nullptr;
  FrameState* state = graph_.new_state(caller, &scope.method, bci, locals, top - locals);
  slots_copied_ += top;
  for (uint32_t slot = 0; slot < top; ++slot) {
    if (slot >= locals || scope.flow.is_live(bci, slot)) state->values[slot] = scope.slots[slot];
  }
  state->locked = scope.locked;
  return state;
}

FrameState* Parser::state_before() {
  MethodScope& scope = *scope_;
  if (!scope.state_before) scope.state_before = make_state(scope, scope.bci, scope.top_before);
  return scope.state_before;
}

// The instruction has popped its operands.
FrameState* Parser::state_in_call(MethodScope& scope) {
  if (!scope.state_in_call) {
    scope.state_in_call = make_state(scope, scope.bci, scope.top);
    scope.state_in_call->is_in_call = true;
  }
  return scope.state_in_call;
}

// An instruction that has trapped before and still does not link probably never will, so that discards no code.
void Parser::guard(Test test, Trap reason) {
  if (build_.decide(test) == true) return;
  build_.guard(test, state_before(), reason == Trap::kUnlinked && has_trapped(reason) ? Trap::kInterpret : reason);
}

void Parser::trap(Trap reason) {
  guard({Condition::kNotEqual, build_.int_constant(0), build_.int_constant(0)}, reason);
}

// The interpreter rewrites an instruction in its own copy of the code once it has linked it.
bool Parser::skip_if_unreached() {
  const uint8_t* quick_code = scope_->method.quick_code.load_acquire();
  bool has_run = !scope_->profile || load<AccessMode::kOpaque>(quick_code + scope_->bci) != code()[scope_->bci];
  if (has_run || !prunes_unreached_ || has_trapped(Trap::kUnreached)) return false;
  trap(Trap::kUnreached);
  return true;
}

}  // namespace weft::jit
