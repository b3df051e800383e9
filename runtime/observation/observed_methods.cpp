// The library methods that an observer sees. Each becomes a builtin that remembers what it was.
//
// The library writes Unsafe's weaker updates in terms of the volatile ones, its weak CAS as a strong one, and its byte
// and short updates as loops over an int. Here each has its own meaning, which its name tells.
#include <optional>
#include <utility>

#include "base/flags.h"
#include "gc/access.h"
#include "runtime/jni/entry.h"
#include "runtime/natives/builtins.h"
#include "runtime/observation/observed_bulk.h"
#include "runtime/observation/observer.h"

namespace weft {
namespace {

using Wrapper = Slot (*)(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual);

struct ObservedMethod {
  enum class Kind : uint8_t { kWrapped, kLoad, kStore, kUpdate };

  Kind kind = Kind::kWrapped;
  BasicType type{};
  AccessMode mode = AccessMode::kPlain, store_mode = AccessMode::kPlain;
  UpdateKind update{};
  Wrapper wrapper = nullptr;
  BuiltinFunction usual = nullptr;  // Null for a JNI method, and for an update.
};

// By builtin index. All these classes are loaded while the VM boots.
constinit ObservedMethod observed_methods[kMaxBuiltins];
constinit Observer no_observer;

Slot run_update(Thread& self, const ObservedMethod& method, const Access& access, Slot* operands) {
  AtomicUpdate update{method.update,
                      static_cast<uint8_t>(access.type == BasicType::kReference ? 8 : size_of(access.type))};
  if (method.update <= UpdateKind::kCompareAndExchange) {
    update.expected = bits_of(*operands, access.type);
    operands -= slots_of(access.type);
  }
  update.operand = bits_of(*operands, access.type);
  return (self.observer ? *self.observer : no_observer).update(self, access, method.store_mode, update);
}

Slot run_observed_method(Thread& self, Slot* arguments) {
  using enum ObservedMethod::Kind;
  InterpretedFrame& frame = *self.last_frame.interpreted();
  const ObservedMethod& method = observed_methods[frame.method->builtin_index];
  auto as_usual = [&] { return method.usual ? method.usual(self, arguments) : call_native_method(self, frame); };
  if (!self.observer && method.kind != kUpdate) return as_usual();
  if (method.kind == kWrapped) return method.wrapper(self, arguments, as_usual);

  Access access{from_slot<Ref>(arguments[-1]), arguments[-2], method.type, method.mode};
  if (method.kind == kUpdate) return run_update(self, method, access, arguments - 4);
  if (method.kind == kLoad) return self.observer->load(self, access);
  self.observer->store(self, access, arguments[-4]);
  return 0;
}

template <Service kService>
Slot observe_service(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual) {
  return self.observer->serve(self, kService, arguments, as_usual);
}

template <Fence kFence>
Slot observe_fence(Thread& self, Slot*, FunctionRef<Slot()>) {
  self.observer->fence(self, kFence);
  return 0;
}

Slot observe_current_thread(Thread& self, Slot*, FunctionRef<Slot()> as_usual) {
  Ref previous = self.current_object;
  as_usual();
  self.observer->on_new_current_thread(self, previous);
  return 0;
}

// With kHasLengths, the second argument is an array of the lengths.
template <bool kHasLengths>
Slot observe_allocation(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual) {
  Slot object = as_usual();
  if (!self.pending_exception)
    report_new_arrays(self, from_slot<Ref>(object), kHasLengths ? array_length(from_slot<Ref>(arguments[-1])) : 1);
  return object;
}

constexpr std::string_view kObservedUnsafe = "jdk/internal/misc/Unsafe";

constexpr struct {
  std::string_view class_name, name;
  Wrapper wrapper;
} kWrappedMethods[] = {
    {"java/lang/Object", "wait0", observe_service<Service::kWait>},
    {"java/lang/Object", "notify", observe_service<Service::kNotify>},
    {"java/lang/Object", "notifyAll", observe_service<Service::kNotifyAll>},
    {"java/lang/Object", "hashCode", observe_service<Service::kIdentityHash>},
    {"java/lang/Object", "clone", observe_clone},
    {"java/lang/System", "identityHashCode", observe_service<Service::kIdentityHash>},
    {"java/lang/System", "nanoTime", observe_service<Service::kNanoTime>},
    {"java/lang/System", "currentTimeMillis", observe_service<Service::kCurrentTimeMillis>},
    {"java/lang/System", "arraycopy", observe_array_copy},
    {"java/lang/Thread", "holdsLock", observe_service<Service::kHoldsLock>},
    {"java/lang/Thread", "setCurrentThread", observe_current_thread},
    {"java/lang/Thread", "start0", observe_service<Service::kStart>},
    {"java/lang/Thread", "interrupt0", observe_service<Service::kInterrupt>},
    {"java/lang/Thread", "sleepNanos0", observe_service<Service::kSleep>},
    {"java/lang/Thread", "yield0", observe_service<Service::kYield>},
    {"java/lang/reflect/Array", "newArray", observe_allocation<false>},
    {"java/lang/reflect/Array", "multiNewArray", observe_allocation<true>},
    {"jdk/internal/misc/VM", "getNanoTimeAdjustment", observe_service<Service::kNanoTimeAdjustment>},
    {kObservedUnsafe, "park", observe_service<Service::kPark>},
    {kObservedUnsafe, "unpark", observe_service<Service::kUnpark>},
    {kObservedUnsafe, "allocateInstance", observe_allocation<false>},
    {kObservedUnsafe, "copyMemory0", observe_memory_copy},
    {kObservedUnsafe, "copySwapMemory0", observe_swapping_copy},
    {kObservedUnsafe, "setMemory0", observe_memory_fill},
    {kObservedUnsafe, "loadFence", observe_fence<Fence::kAcquire>},
    {kObservedUnsafe, "storeFence", observe_fence<Fence::kRelease>},
    {kObservedUnsafe, "storeStoreFence", observe_fence<Fence::kRelease>},
    {kObservedUnsafe, "fullFence", observe_fence<Fence::kFull>},
};

// Removes the first of `words` that `text` begins with, and gives its meaning.
template <typename T>
std::optional<T> take_word(std::string_view& text, std::initializer_list<std::pair<std::string_view, T>> words) {
  for (const auto& [word, meaning] : words) {
    if (!text.starts_with(word)) continue;
    text.remove_prefix(word.size());
    return meaning;
  }
  return std::nullopt;
}

// A name such as getIntOpaque or weakCompareAndSetLongRelease: an operation, a type and a mode.
std::optional<ObservedMethod> parse_accessor(const Method& method) {
  using enum ObservedMethod::Kind;
  using enum UpdateKind;
  using enum BasicType;
  std::string_view rest = method.name->view();
  auto update = take_word<UpdateKind>(rest, {{"compareAndSet", kCompareAndSet},
                                             {"weakCompareAndSet", kWeakCompareAndSet},
                                             {"compareAndExchange", kCompareAndExchange},
                                             {"getAndSet", kSet},
                                             {"getAndAdd", kAdd},
                                             {"getAndBitwiseAnd", kAnd},
                                             {"getAndBitwiseOr", kOr},
                                             {"getAndBitwiseXor", kXor}});
  auto kind = update ? kUpdate : take_word<ObservedMethod::Kind>(rest, {{"get", kLoad}, {"put", kStore}});
  auto type = take_word<BasicType>(
      rest, {{"Byte", kByte}, {"Short", kShort}, {"Int", kInt}, {"Long", kLong}, {"Reference", kReference}});
  // The updates of these types pass their mode on to one of those.
  if (!type && !update)
    type = take_word<BasicType>(rest, {{"Boolean", kBoolean}, {"Char", kChar}, {"Float", kFloat}, {"Double", kDouble}});
  if (!kind || !type || !method.descriptor->view().starts_with("(Ljava/lang/Object;J")) return std::nullopt;
  if (!update && method.kind != MethodKind::kBuiltin) return std::nullopt;
  // The compiler inlines the library's loops for these, which mean the same to one who only watches.
  if (flags.DetectRaces && update >= kAnd && size_of(*type) >= sizeof(int32_t)) return std::nullopt;

  ObservedMethod parsed{.kind = *kind, .type = *type, .update = update.value_or(kSet)};
  if (rest == "Volatile" || (update && rest.empty())) parsed.mode = parsed.store_mode = AccessMode::kVolatile;
  if (rest == "Opaque") parsed.mode = AccessMode::kOpaque;
  if (rest == "Acquire") parsed.mode = AccessMode::kAcquireRelease;
  if (rest == "Release") (update ? parsed.store_mode : parsed.mode) = AccessMode::kAcquireRelease;
  return parsed;
}

void observe_method(Method& method, ObservedMethod observed) {
  if (method.kind == MethodKind::kBuiltin) observed.usual = builtin_function(method);
  WEFT_CHECK(observed.usual || method.is_native() || observed.kind == ObservedMethod::Kind::kUpdate);
  rebind_builtin(method, run_observed_method);
  observed_methods[method.builtin_index] = observed;
}

}  // namespace

void observe_methods(Class& klass) {
  for (const auto& [class_name, name, wrapper] : kWrappedMethods) {
    if (class_name != klass.name->view()) continue;
    for (Method& method : klass.methods) {
      if (method.name->view() == name) observe_method(method, {.wrapper = wrapper});
    }
  }
  if (klass.name->view() != kObservedUnsafe) return;
  for (Method& method : klass.methods) {
    if (std::optional<ObservedMethod> accessor = parse_accessor(method)) observe_method(method, *accessor);
  }
}

}  // namespace weft
