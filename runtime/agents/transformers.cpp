#include "runtime/agents/transformers.h"

#include <map>
#include <utility>

#include "base/text.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/functions.h"
#include "runtime/loading/known.h"
#include "runtime/loading/module_definition.h"
#include "runtime/support/allocation.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constinit KnownMethod run_transformers(kInstrumentationImpl, "transform",
                                       "(Ljava/lang/Module;Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;"
                                       "Ljava/security/ProtectionDomain;[BZ)[B");
constinit KnownMethod let_module_read_agents("jdk/internal/module/Modules", "transformedByAgent",
                                             "(Ljava/lang/Module;)V");

// In the order of their start. The links are written under the mutex, and their releases pair with the acquires below.
constinit Shared<Agent*> first_agent;
constinit Mutex agents_mutex;
[[clang::no_destroy]] std::map<std::pair<const Agent*, bool>, std::vector<std::string>> native_prefixes
    GUARDED_BY(agents_mutex);

// In the order in which they see a class.
void for_each_transformer_list(FunctionRef<void(const Agent&, bool retransforms)> visit) {
  for (bool retransforms : {false, true}) {
    for (Agent* agent = first_agent.load_acquire(); agent; agent = agent->next.load_acquire())
      visit(*agent, retransforms);
  }
}

// An agent is not offered the classes that its own transformers load. A virtual thread is pinned meanwhile.
class RunningAgent {
 public:
  explicit RunningAgent(const Agent& agent) : agent_(agent), outer_(std::exchange(innermost_, this)) {}
  ~RunningAgent() { innermost_ = outer_; }

  static bool includes(const Agent& agent) {
    const RunningAgent* running = innermost_;
    while (running && &running->agent_ != &agent) running = running->outer_;
    return running;
  }

 private:
  static inline constinit thread_local const RunningAgent* innermost_ = nullptr;
  const Agent& agent_;
  const RunningAgent* outer_;
};

// Null for an unnamed one.
Ref named_module_for(LoaderData& loader, const ClassDefinition& definition) {
  const Package* package = definition.name ? find_package(*loader.tables, package_name_of(*definition.name)) : nullptr;
  return package && package->module->is_named() ? package->module->object() : nullptr;
}

Result<> offer_class_file(Thread& self, const Agent& agent, bool retransforms, LoaderData& loader,
                          ClassDefinition& definition, std::vector<uint8_t>& storage) {
  RunningAgent running(agent);
  Method* transform = TRY(run_transformers.get(self));
  Rooted name(self, definition.name ? TRY(new_string(self, *definition.name)) : nullptr);
  Bytes bytes = definition.bytes;
  Ref file = TRY(new_primitive_array(self, BasicType::kByte, static_cast<int32_t>(bytes.size())));
  write_primitives(file, element_offset<int8_t>(0), bytes.data(), bytes.size());
  Ref domain = definition.protection_domain ? load_root(definition.protection_domain) : nullptr;
  file = TRY(call<Ref>(self, *transform, load_root(agent.instrumentation), named_module_for(loader, definition),
                       loader.loader(), name.get(), Ref{}, domain, file, retransforms));
  if (!file) return {};

  storage.resize(array_length(file));
  read_primitives(file, element_offset<int8_t>(0), storage.data(), storage.size());
  definition.bytes = storage;
  definition.bytes_are_permanent = false;
  Method* add_reads = TRY(let_module_read_agents.get(self));
  Ref module = named_module_for(loader, definition);
  return module ? call(self, *add_reads, module) : Result<>();
}

// In the order in which they are put in front of a name.
std::vector<std::string> all_native_prefixes() {
  std::vector<std::string> all;
  for_each_transformer_list([&](const Agent& agent, bool retransforms) {
    MutexLock lock(agents_mutex);
    for (const std::string& prefix : native_prefixes[{&agent, retransforms}]) all.push_back(prefix);
  });
  return all;
}

Method* namesake_of(const Method& method, std::string_view name) {
  return method.holder->find_method(TemporarySymbol(name).get(), method.descriptor);
}

}  // namespace

Result<Agent*> add_agent(Thread& self, Ref instrumentation, bool can_retransform) {
  Rooted kept(self, instrumentation);
  // Nothing that offers a class may itself need one loaded.
  TRY(run_transformers.get(self));
  TRY(let_module_read_agents.get(self));
  auto* agent = new Agent{new_global_handle(kept.get()), can_retransform};
  MutexLock lock(agents_mutex);
  Shared<Agent*>* last = &first_agent;
  while (Agent* earlier = last->load_relaxed()) last = &earlier->next;
  last->store_release(agent);
  return agent;
}

// The library holds the agent's lock, and calls this only for a change.
void set_has_transformers(Agent& agent, bool retransforms, bool has_any) {
  // Pairs with the acquire in transform_class_file(): publishes the list.
  agent.has_transformers[retransforms].store_release(has_any);
  transformer_lists.fetch_add(has_any ? 1 : -1, std::memory_order_relaxed);
}

void transform_class_file(Thread& self, LoaderData& loader, ClassDefinition& definition,
                          std::vector<uint8_t>& storage) {
  if (!self.current_object) return;  // A thread of the VM's own, which runs no program's code.
  ScopedExceptionDeferral deferral(self);
  for_each_transformer_list([&](const Agent& agent, bool retransforms) {
    if (!agent.has_transformers[retransforms].load_acquire() || RunningAgent::includes(agent)) return;
    if (!offer_class_file(self, agent, retransforms, loader, definition, storage).ok()) take_exception(self);
  });
}

void set_native_prefixes(const Agent& agent, bool retransforms, std::vector<std::string> prefixes) {
  MutexLock lock(agents_mutex);
  native_prefixes[{&agent, retransforms}] = std::move(prefixes);
}

// Each transformer may or may not have wrapped the method.
Method* wrapper_of_native(const Method& renamed) {
  std::string_view name = renamed.name->view();
  std::vector<std::string> prefixes = all_native_prefixes();
  for (auto prefix = prefixes.rbegin(); prefix != prefixes.rend(); ++prefix) consume_prefix(name, *prefix);
  Method* wrapper = namesake_of(renamed, name);
  return wrapper && !wrapper->is_native() ? wrapper : nullptr;
}

Method* native_wrapped_by(const Method& wrapper) {
  const Method* outermost = &wrapper;
  for (const std::string& prefix : all_native_prefixes()) {
    Method* inner = namesake_of(wrapper, prefix + std::string(outermost->name->view()));
    if (inner && inner->is_native()) return inner;
    if (inner) outermost = inner;
  }
  return nullptr;
}

}  // namespace weft
