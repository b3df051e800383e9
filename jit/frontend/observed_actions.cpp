// Adds the Observe nodes of jit/observed_site.h.
#include <map>
#include <utility>

#include "base/flags.h"
#include "base/mutex.h"
#include "jit/backend.h"
#include "jit/frontend/intrinsics.h"
#include "objects/loader_data.h"

namespace weft::jit {
namespace {

// Nothing else has this location, so the nodes keep their order and hold up no load.
constexpr uint32_t kObservedLocation = kNoLocation + 1;

// Compiling the same code again adds none. A method's address can be another's after an unloading.
const ObservedSite& site_for(const ObservedAction& action) {
  static constinit Mutex mutex;
  static auto* sites = new std::map<std::pair<uint64_t, ObservedAction>, ObservedSite>;
  MutexLock lock(mutex);
  auto [entry, is_new] = sites->try_emplace({LoaderData::unloadings(), action}, ObservedSite{action});
  if (is_new) runtime_entries.prepare_site(entry->second);
  return entry->second;
}

}  // namespace

void Parser::observe(ObservedAction site, Node* object, Node* position, Node* operand) {
  if (!flags.DetectRaces || !build_.is_reachable()) return;
  if (site.action <= Observed::kWrite) {
    for (const MethodScope* scope = scope_; scope; scope = scope->caller) {
      if (!site.scopes.empty() || !acts_for_caller(scope->method)) site.scopes.push_back({&scope->method, scope->bci});
    }
    if (site.scopes.empty()) return;
    const Method& accessor = *site.scopes[0].method;
    if (site.action == Observed::kWrite && releases_elements(accessor, site.type))
      site = {Observed::kRelease, site.place, site.type, site.field};
    else if (!accessor.holder->is_checked)
      return;
  }
  Node* none = build_.zero(Type::kLong);
  Node* node =
      build_.add(Opcode::kObserve, Type::kVoid, {object, position ? position : none, operand ? operand : none});
  node->location = kObservedLocation;
  node->value = reinterpret_cast<int64_t>(&site_for(site));
}

void Parser::observe_field(const Field& field, Node* object, Node* stored) {
  using enum Observed;
  if (!flags.DetectRaces) return;
  const Class& holder = *field.holder;
  // A constant number leads to nothing that the initialiser has seen.
  if (field.is_static() && holder.is_program && (field.type == BasicType::kReference || !field.is_final()) &&
      (!holder.is_initialized() || holder.initialized_stamp.load_relaxed() != 0))
    observe({kClassUse, ObservedPlace::kField, field.type, &field}, build_.zero(Type::kRef));
  if (std::optional<Observed> action = action_on_field(field, scope_->method, stored != nullptr)) {
    observe({*action, ObservedPlace::kField, field.type, &field}, object, nullptr,
            *action == kNewOwner || *action == kNewReader ? stored : nullptr);
  }
}

void Parser::observe_element(BasicType type, Node* array, Node* index, bool is_store) {
  if (flags.DetectRaces && (checks_elements(scope_->method, type) || releases_elements(scope_->method, type)))
    observe({is_store ? Observed::kWrite : Observed::kRead, ObservedPlace::kElement, type}, array, index);
}

void Parser::observe_monitor(Opcode opcode, Node* object) {
  observe({opcode == Opcode::kMonitorEnter ? Observed::kAcquire : Observed::kRelease, ObservedPlace::kObject}, object);
}

bool Intrinsics::observe_call() {
  using enum Observed;
  std::string_view class_name = method_.holder->name->view(), name = method_.name->view();
  if (name == "setCurrentThread") return false;
  if (class_name == "java/lang/System" && name == "arraycopy") {
    parser_.observe({kRead, ObservedPlace::kRange}, argument(0), argument(1), argument(4));
    parser_.observe({kWrite, ObservedPlace::kRange}, argument(2), argument(3), argument(4));
  } else if (class_name == "java/lang/Object" && name == "clone") {
    const Class* klass = build_.facts().type_of(argument(0)).klass;
    if (!klass || !klass->is_array()) return false;
    parser_.observe({kRead, ObservedPlace::kRange}, argument(0), int_constant(0), build_.array_length(argument(0)));
  } else if (class_name == "jdk/internal/misc/Unsafe" && name.ends_with("Fence")) {
    parser_.observe({name == "loadFence"   ? kAcquireFence
                     : name == "fullFence" ? kFullFence
                                           : kReleaseFence,
                     ObservedPlace::kObject},
                    build_.zero(Type::kRef));
  }
  return true;
}

// Called before the access and again after it.
void Intrinsics::observe_unsafe(Opcode verb, BasicType type, const Field* field, bool is_done) {
  using enum Observed;
  if (!flags.DetectRaces || verb == (is_done ? Opcode::kStore : Opcode::kLoad)) return;
  std::string_view name = method_.name->view();
  bool is_update = verb > Opcode::kStore, is_opaque = name.ends_with("Opaque");
  bool is_volatile = is_update ? !name.ends_with("Plain") && !name.ends_with("Acquire") && !name.ends_with("Release")
                               : name.ends_with("Volatile");
  bool orders = is_volatile || name.ends_with(is_done ? "Acquire" : "Release");
  if (is_update && !orders) return;
  Observed action = is_done  ? (orders      ? kAcquire
                                : is_opaque ? kOpaqueLoad
                                            : kRead)
                    : orders ? (is_update && is_volatile ? kUpdate : kRelease)
                             : (is_opaque ? kOpaqueStore : kWrite);
  if (Ref mirror = build_.constants().value_of(argument(1)); mirror && !field && argument(2)->is_constant())
    field = static_field_at(mirror, argument(2)->value);
  if (action <= kWrite && (argument(1)->is_constant() || (field && !field->is_checked))) return;
  Node* stored = action == kOpaqueStore && type == BasicType::kReference ? argument(3) : nullptr;
  parser_.observe({action, field ? ObservedPlace::kField : ObservedPlace::kOffset, type, field}, argument(1),
                  field ? nullptr : argument(2), stored);
}

}  // namespace weft::jit
