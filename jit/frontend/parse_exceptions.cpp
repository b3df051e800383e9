// Checks that throw, and the way from a throw to its handler.
#include <algorithm>

#include "jit/frontend/parser.h"

namespace weft::jit {
namespace {

bool intercepts_exceptions(const MethodScope& scope) {
  std::span<ExceptionHandler> handlers = scope.method.handlers;
  return scope.locked ||
         std::any_of(handlers.begin(), handlers.end(), [&](const auto& handler) { return covers(handler, scope.bci); });
}

bool expects_exceptions(const MethodScope& scope) {
  return scope.profile && scope.profile->first_exception.load_relaxed() != 0;
}

bool ignores_exception(const MethodScope& scope, const ExceptionHandler& handler) {
  Bytes code = scope.method.code;
  std::optional<LocalAccess> access = local_access_at(code, handler.handler);
  if (!access) return opcode_at(code, handler.handler) == Bytecode::kPop;
  return access->is_store() &&
         !scope.flow.is_live(handler.handler + instruction_length(code, handler.handler), access->index);
}

struct Catcher {
  MethodScope* scope = nullptr;
  uint32_t bci = 0;
};

// The handler that would catch an instance of `thrown`, if that is sure and it never looks at what it has caught.
Catcher find_blind_catcher(VmQuery& vm, MethodScope* scope, const Class* thrown) {
  for (; thrown && scope; scope = scope->caller) {
    for (const ExceptionHandler& handler : scope->method.handlers) {
      if (!covers(handler, scope->bci)) continue;
      const Class* caught =
          handler.catch_type_index ? vm.resolve_class(*scope->method.pool, handler.catch_type_index) : thrown;
      if (!caught) return {};
      if (thrown->is_subtype_of(caught))
        return ignores_exception(*scope, handler) ? Catcher{scope, handler.handler} : Catcher{};
    }
    if (scope->locked) return {};
  }
  return {};
}

}  // namespace

void Parser::check(Test test, Failure failure, Node* first, Node* second) {
  if (!has_trapped(Trap::kFailedCheck)) return guard(test, Trap::kFailedCheck);
  Path passed = build_.branch(!test, kRarely);
  constexpr std::string_view kThrown[] = {"java/lang/NullPointerException", "java/lang/ArithmeticException",
                                          "java/lang/ArrayIndexOutOfBoundsException", "java/lang/ClassCastException",
                                          "java/lang/ArrayStoreException"};
  // An exception that nobody can see need not be made.
  if (auto [scope, bci] = find_blind_catcher(vm_, scope_, vm_.find_class(nullptr, kThrown[static_cast<int>(failure)]));
      scope) {
    go_to_block(scope->flow.successor(*scope->block, bci), *scope, graph_.null_constant());
    return build_.resume(passed);
  }
  const RuntimeCalls& calls = vm_.runtime_calls();
  FrameState* state = make_state(*scope_, scope_->bci, scope_->method.max_locals);
  state->is_in_call = true;
  auto fail = [&](auto* function, std::initializer_list<Node*> arguments) {
    call_runtime(Type::kVoid, reinterpret_cast<const void*>(function), arguments, state);
  };
  switch (failure) {
    case Failure::kNullPointer: fail(calls.throw_null_pointer, {}); break;
    case Failure::kDivisionByZero: fail(calls.throw_division_by_zero, {}); break;
    case Failure::kOutOfBounds: fail(calls.throw_index_out_of_bounds, {first, second}); break;
    case Failure::kClassCast: fail(calls.throw_class_cast, {first, second}); break;
    case Failure::kArrayStore: fail(calls.throw_array_store, {first}); break;
  }
  build_.end(Opcode::kUnreachable);
  build_.resume(passed);
}

OnThrow Parser::exception_handling() const {
  for (const MethodScope* scope = scope_; scope; scope = scope->caller) {
    if (intercepts_exceptions(*scope)) return expects_exceptions(*scope) ? OnThrow::kCatch : OnThrow::kDeoptimize;
  }
  return OnThrow::kUnwind;
}

void Parser::handle_exceptions_of(Node* call) {
  call->on_throw = exception_handling();
  if (call->on_throw != OnThrow::kCatch) return;
  Path thrown = build_.catch_exception();
  Path returned = build_.suspend();
  build_.resume(thrown);
  Node* exception = build_.add(Opcode::kTakeException, Type::kRef);
  exception->flags |= kNonNull;
  throw_exception(exception);
  build_.resume(returned);
}

Node* Parser::call_runtime(Type result, const void* function, std::initializer_list<Node*> arguments,
                           FrameState* state) {
  Node* call = build_.add(Opcode::kCallRuntime, result, arguments, state);
  call->value = reinterpret_cast<int64_t>(function);
  handle_exceptions_of(call);
  return call;
}

// Tries the handlers of each scope in turn, and leaves a scope as its frame would be left.
void Parser::throw_exception(Node* exception) {
  for (MethodScope* scope = scope_; scope && build_.is_reachable(); scope = scope->caller) {
    if (!intercepts_exceptions(*scope)) continue;
    if (!expects_exceptions(*scope)) return throw_in_interpreter(*scope, exception, Trap::kException);
    for (const ExceptionHandler& handler : scope->method.handlers) {
      if (!covers(handler, scope->bci)) continue;
      Path uncaught;
      if (handler.catch_type_index) {
        Class* caught = vm_.resolve_class(*scope->method.pool, handler.catch_type_index);
        if (!caught) {
          bool has_failed = scope->profile->has_trapped(scope->bci, Trap::kUnlinked);
          return throw_in_interpreter(*scope, exception, has_failed ? Trap::kInterpret : Trap::kUnlinked);
        }
        uncaught = build_.branch({Condition::kSubtype, build_.class_of(exception), constants_.klass(*caught)});
      }
      go_to_block(scope->flow.successor(*scope->block, handler.handler), *scope, exception);
      build_.resume(uncaught);
    }
    if (!scope->locked) continue;
    observe_monitor(Opcode::kMonitorExit, scope->locked);
    build_.add(Opcode::kMonitorExit, Type::kVoid, {scope->locked});
  }
  build_.end(Opcode::kThrow, {exception});
}

void Parser::throw_in_interpreter(MethodScope& scope, Node* exception, Trap reason) {
  Address pending = {build_.thread(), offsetof(Thread, pending_exception)};
  build_.store({BasicType::kReference, pending, kThreadLocation, AccessMode::kPlain, kRawReference}, exception);
  build_.deoptimize(make_state(scope, scope.bci, scope.method.max_locals), reason);
}

}  // namespace weft::jit
