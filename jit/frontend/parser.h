// Gives each bytecode its meaning in the IR, by running the method with nodes in place of values.
//
// Blocks are taken in reverse postorder, so all forward paths into one have been built before it is. An inlined call
// runs the callee in a scope of its own, to its end, and goes on from the paths that have returned.
//
// Whatever has never happened is left to the interpreter: the code deoptimises and the instruction runs again there.
// The trap is recorded in the method's profile, and the next compilation has code for it. As each trap is recorded
// once, recompilation comes to an end.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "jit/frontend/flow_analysis.h"
#include "jit/frontend/frontend.h"
#include "jit/frontend/path_builder.h"
#include "jit/observed_site.h"
#include "objects/bytecodes.h"

namespace weft::jit {

using Bytecode = weft::Opcode;
using Arguments = std::span<Node* const>;

// An activation of a method, in the middle of an instruction.
struct MethodScope {
  // The way into a block of bytecode.
  struct Target {
    Label label;
    Block* header = nullptr;  // Set once a loop has begun here.
    std::span<Node*> phis;    // By slot.
  };

  MethodScope* caller;
  Method& method;
  const FlowAnalysis& flow;
  const MethodProfile* profile;
  Label* returns;               // Null in the outermost scope.
  uint32_t depth = 0;           // Of inlining, without the methods that must be inlined.
  std::span<Node*> slots = {};  // The locals, then the operands. The second slot of a long or a double is null.
  uint32_t top = 0;
  Node* locked = nullptr;
  std::span<Target> targets = {};
  Block* entry = nullptr;
  float entry_frequency = 1;

  const FlowAnalysis::Block* block = nullptr;
  uint32_t bci = 0;
  uint32_t next_bci = 0;
  uint32_t top_before = 0;  // Popping leaves the slots as they are, so the state before can still be made.
  FrameState* state_before = nullptr;
  FrameState* state_in_call = nullptr;
};

// A call, which any of several paths may end.
struct Invocation {
  Type result;
  Label returns = {};  // With the result, unless there is none.
};

class Parser {
 public:
  Parser(Thread& self, VmQuery& vm, const GraphRequest& request, Graph& graph, Constants& constants);
  bool parse();

 private:
  friend class Intrinsics;

  enum class Failure { kNullPointer, kDivisionByZero, kOutOfBounds, kClassCast, kArrayStore };

  // parse_control.cpp
  const FlowAnalysis& flow_of(const Method& method);
  bool is_too_large() const;
  void open_scope(MethodScope& scope);
  void enter_method(Arguments arguments);
  void take_parameters();
  void take_osr_locals(uint32_t bci);
  void parse_blocks();
  void begin_loop(MethodScope::Target& target);
  void parse_block();
  void parse_instruction(uint32_t bci);
  void go_to(uint32_t bci);
  void go_to_block(FlowAnalysis::BlockIndex index, MethodScope& scope, Node* exception = nullptr);
  void parse_return(Bytecode opcode);
  void stress_deoptimization();
  // Lets escape analysis make objects here, where the interpreter could go on at `bci`.
  void add_checkpoint(uint32_t bci, uint32_t top, const Node* allocation = nullptr);

  // parse_branches.cpp
  void parse_branch(Test test, uint32_t bci);
  void parse_if(Bytecode opcode, uint32_t bci);
  void parse_switch();
  // Pushes the value that each path to `label` has brought, and goes on with the next instruction.
  void push_merged(Label& label);

  // States and traps, in parse_control.cpp.
  FrameState* make_state(MethodScope& scope, uint32_t bci, uint32_t top);
  FrameState* state_before();
  FrameState* state_in_call(MethodScope& scope);
  bool has_trapped(Trap trap) const { return scope_->profile && scope_->profile->has_trapped(scope_->bci, trap); }
  void guard(Test test, Trap reason);
  void trap(Trap reason);
  // Traps if the interpreter has never run the instruction.
  bool skip_if_unreached();

  // parse_values.cpp
  void push(Node* value);
  Node* pop();
  std::span<Node*> pop_arguments(uint32_t slots, Node* appendix = nullptr);
  void parse_simple_constant(Bytecode opcode);
  void parse_pool_constant();
  void parse_local(LocalAccess access);
  void parse_shuffle(Bytecode opcode);
  void parse_arithmetic(Bytecode opcode);
  void parse_division(Bytecode opcode);
  void parse_conversion(Bytecode opcode);
  void parse_comparison(Bytecode opcode);

  // parse_objects.cpp
  Class* resolved_class();
  // False if the path has ended.
  bool check_initialized(Class& klass);
  void parse_field_access(Bytecode opcode);
  Field& boot_field(std::string_view class_name, std::string_view name);
  Access field_access(Node* object, const Field& field);
  Node* load_field(Node* object, const Field& field);
  Node* constant_at(Ref object, size_t offset, BasicType type);
  Node* fold_field(Node* object, const Field& field);
  Node* fold_call_site_target(Node* site, const Field& field);
  bool may_be_reassigned(const Field& field);
  bool is_trusted_final(const Field& field);
  Access element_access(BasicType type, Node* array, Node* index);
  void parse_array_load(BasicType type);
  void parse_array_store(BasicType type);
  void check_array_store(Node* array, Node* value);
  void parse_new();
  void parse_new_array(Class* array_class);
  void parse_new_multi_array();
  Node* new_instance(Class& klass) { return new_instance(constants_.klass(klass)); }
  Node* new_instance(Node* instance_class);
  Node* new_array(Node* array_class, Node* length);
  bool has_no_subtypes_yet(Class& klass);
  TypeCounts profiled_types();
  void speculate_on_class(Node* object, const Class& wanted);
  // `check` is given a test that must hold for the cast to succeed.
  void check_cast(Node* object, Node* klass, bool expects_null, FunctionRef<void(Test)> check);
  void instance_of(Node* object, Node* klass, Label& results, float probability = 0.5F);
  float share_of_instances() const;
  void parse_type_test(Bytecode opcode);
  void parse_monitor(Bytecode opcode);

  // parse_exceptions.cpp
  void check(Test test, Failure failure, Node* first = nullptr, Node* second = nullptr);
  void check_null(Node* object) { check(!build_.is_null(object), Failure::kNullPointer); }
  OnThrow exception_handling() const;
  // Gives a Call or a CallRuntime its way to the handlers.
  void handle_exceptions_of(Node* call);
  Node* call_runtime(Type result, const void* function, std::initializer_list<Node*> arguments, FrameState* state);
  void throw_exception(Node* exception);
  void throw_in_interpreter(MethodScope& scope, Node* exception, Trap reason);

  // parse_calls.cpp
  void parse_invoke(Bytecode opcode);
  void invoke_resolved(Bytecode opcode, Arguments arguments, Invocation& call);
  void check_receiver(Node* receiver, Class& interface);
  void invoke_virtual(Method& resolved, Arguments arguments, Invocation& call, bool has_profile);
  Method* select_statically(Method& resolved, Node* receiver);
  Node* select_at_run_time(Method& resolved, Node* receiver);
  void invoke_by_profile(Method& resolved, Arguments arguments, Invocation& call);
  void invoke_common_target(Method& resolved, Method& target, Arguments arguments, Invocation& call, float share);
  void invoke_direct(Method& target, Arguments arguments, Invocation& call);
  void invoke_handle_primitive(Method& primitive, Arguments arguments, Invocation& call);
  void emit_call(Node* method, const Method& declared, Arguments arguments, Invocation& call);
  void finish(Invocation& call, Node* result);
  void inline_call(Method& target, Arguments arguments, Invocation& call);

  // observed_actions.cpp. Without -XX:+DetectRaces they add nothing.
  void observe(ObservedAction site, Node* object, Node* position = nullptr, Node* operand = nullptr);
  void observe_field(const Field& field, Node* object, Node* stored);
  void observe_element(BasicType type, Node* array, Node* index, bool is_store);
  void observe_monitor(Opcode opcode, Node* object);

  // inlining_policy.cpp
  bool should_inline(Method& target, Arguments arguments);

  bool is_full() const { return request_.pipeline == Pipeline::kFull; }
  Bytes code() const { return scope_->method.code; }
  ConstantPool& pool() const { return *scope_->method.pool; }
  uint16_t pool_index() const { return pool_index_at(code(), scope_->bci); }

  Thread& self_;
  VmQuery& vm_;
  const GraphRequest& request_;
  Graph& graph_;
  Constants& constants_;
  PathBuilder build_;
  Facts& facts_;
  MethodScope* scope_ = nullptr;
  size_t slots_copied_ = 0;  // Into frame states and along edges.
  std::unordered_map<const Method*, FlowAnalysis> flows_;
  std::unordered_map<const Class*, std::unordered_set<std::string_view>> names_assigned_late_;
  // A method that keeps being recompiled stops betting on what has not happened yet.
  bool prunes_unreached_;
  bool folds_call_sites_;
  bool has_calls_ = false;
  const Node* latest_call_or_allocation_ = nullptr;
};

// Never quite 0 or 1.
inline float share_taken(BranchCounts counts) {
  return (static_cast<float>(counts.taken) + 0.25F) / (static_cast<float>(counts.taken + counts.not_taken) + 0.5F);
}

inline bool must_inline(const Method& method) { return method.force_inline || method.is_lambda_form; }

}  // namespace weft::jit
