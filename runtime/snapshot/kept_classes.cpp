#include "runtime/snapshot/kept_classes.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/log.h"
#include "objects/loader_data.h"
#include "runtime/snapshot/dumping.h"
#include "runtime/snapshot/library_facts.h"

namespace weft::snapshot {
namespace {

struct RunningInitializer {
  const Class* klass;
  bool is_candidate;
  std::string objection;
  // A class that it has had initialised counts on its being kept.
  const Class* dependent = nullptr;
};

// The VM has one thread.
struct Verdicts {
  std::vector<RunningInitializer> running;
  std::unordered_set<const Class*> kept;
  std::unordered_map<const Field*, const Class*> secret_setters;
};

Verdicts& verdicts() {
  static Verdicts& all = *new Verdicts;
  return all;
}

bool is_listed(std::string_view name, std::span<const std::string_view> patterns) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
  });
}

template <typename Member>
std::string full_name_of(const Member& member) {
  return fmt::format("{}.{}", member.holder->name->view(), member.name->view());
}

bool holds_constant(const Field& field) {
  std::string_view type = field.descriptor->view();
  return field.is_final() &&
         (field.type != BasicType::kReference || is_listed(type, kImmutableTypes) || is_listed(type, kStatelessTypes));
}

bool has_constant_statics(const Class& klass) {
  auto is_constant_part = [](const Field& field) { return field.is_static() || holds_constant(field); };
  bool has_constant_instances = (klass.access_flags & kAccEnum) && std::ranges::all_of(klass.fields, is_constant_part);
  return std::ranges::all_of(klass.fields, [&](const Field& field) {
    // The compiler's own are $VALUES and the tables for switches on enums.
    bool is_generated = field.is_final() && (field.access_flags & kAccSynthetic);
    return !field.is_static() || holds_constant(field) || is_generated ||
           (has_constant_instances && (field.access_flags & kAccEnum));
  });
}

// Null unless the class has still a chance to be kept.
RunningInitializer* innermost_candidate() {
  std::vector<RunningInitializer>& running = verdicts().running;
  return !running.empty() && running.back().is_candidate && running.back().objection.empty() ? &running.back()
                                                                                             : nullptr;
}

void object_to(std::string_view what) {
  RunningInitializer* candidate = innermost_candidate();
  // The library vouches for a class that has a setup.
  if (candidate && !runtime_setup_of(*candidate->klass)) candidate->objection = fmt::format("it uses {}", what);
}

// Initialisers can form a cycle, so this may have to be taken on trust.
bool will_be_kept(const Class& klass) {
  if (is_kept(klass)) return true;
  auto found = std::ranges::find(verdicts().running, &klass, &RunningInitializer::klass);
  if (found == verdicts().running.end() || !found->is_candidate || !found->objection.empty()) return false;
  if (RunningInitializer* user = innermost_candidate(); user && user->klass != &klass) found->dependent = user->klass;
  return true;
}

}  // namespace

bool is_kept(const Class& klass) { return !klass.pool || verdicts().kept.contains(&klass); }

bool is_archived_static(const Field& field) { return is_listed(full_name_of(field), kArchivedStatics); }

bool is_saved_static(const Field& field) {
  if (is_kept(*field.holder)) return !is_listed(full_name_of(field), kForgottenStatics);
  auto setter = verdicts().secret_setters.find(&field);
  return is_archived_static(field) || (setter != verdicts().secret_setters.end() && is_kept(*setter->second));
}

bool needs_initialization_barrier(const Class& klass) {
  return !is_kept(klass) && !is_listed(klass.name->view(), kNeeded);
}

Method* runtime_setup_of(const Class& klass) { return klass.find_method(intern("runtimeSetup"), intern("()V")); }

bool note_use(const Field& static_field, bool is_store) {
  if (will_be_kept(*static_field.holder)) return is_kept(*static_field.holder);
  const RunningInitializer* candidate = innermost_candidate();
  if (!candidate) return false;
  std::string name = full_name_of(static_field);
  if (is_listed(name, kSharedSecrets)) {
    if (is_store) verdicts().secret_setters[&static_field] = candidate->klass;
    return false;
  }
  bool may_read = is_listed(name, kHarmlessStatics) || is_listed(static_field.descriptor->view(), kStatelessTypes) ||
                  (is_listed(name, kPropertyStatics) && is_listed(candidate->klass->name->view(), kPropertyReaders));
  if (is_store || !may_read) object_to(name);
  return false;
}

bool note_use(const Method& static_method) {
  const Class& holder = *static_method.holder;
  std::string name = full_name_of(static_method);
  // Calling a class that is not kept may be meant to have it initialised.
  bool is_harmless = static_method.is_native() ? is_listed(name, kPureNatives)
                                               : will_be_kept(holder) || is_listed(name, kHarmlessCalls);
  if (!is_harmless) object_to(name);
  return is_harmless && is_kept(holder);
}

bool note_use(const Class& instantiated) {
  if (!will_be_kept(instantiated)) object_to(instantiated.name->view());
  return is_kept(instantiated);
}

void begin_initializer(const Class& klass) {
  bool is_candidate =
      !klass.loader_data->loader() && (has_constant_statics(klass) || is_listed(klass.name->view(), kCandidates));
  verdicts().running.push_back({.klass = &klass, .is_candidate = is_candidate});
  if (klass.is_interface() || !klass.super) return;
  // Those that are initialised along with it (JVMS 5.5).
  note_use(*klass.super);
  for (const ItableEntry& entry : klass.itable) {
    if (entry.interface->has_default_methods) note_use(*entry.interface);
  }
  if (!is_listed(klass.name->view(), kNeeded)) verdicts().running.back().is_candidate = innermost_candidate();
}

void end_initializer() {
  RunningInitializer ended = std::move(verdicts().running.back());
  verdicts().running.pop_back();
  if (!ended.is_candidate) return;
  std::string_view name = ended.klass->name->view();
  std::string verdict =
      fmt::format("{} is {}", name, ended.objection.empty() ? "kept" : "not kept, as " + ended.objection);
  if (is_logged(LogTopic::kCds)) log_info(LogTopic::kCds, verdict);
  if (ended.objection.empty()) {
    verdicts().kept.insert(ended.klass);
    return;
  }
  if (ended.dependent) fail_dump(fmt::format("{}, but {} depends on it", verdict, ended.dependent->name->view()));
  if (is_listed(name, kNeeded) && !is_listed(name, kInitializedByVm)) fail_dump(verdict);
}

}  // namespace weft::snapshot
