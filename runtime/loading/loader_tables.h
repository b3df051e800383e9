// What the VM knows of each class loader, beside its metadata. Only what takes the thread is a safepoint.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "base/function_ref.h"
#include "runtime/loading/dictionary.h"
#include "runtime/loading/modules.h"
#include "threads/handles.h"
#include "threads/result.h"

namespace weft {

struct ConstraintSet;

enum class LoaderKind { kBoot, kPlatform, kOther };

// Held through a shared_ptr by its LoaderData alone; a weak_ptr names a loader that may have been unloaded.
struct LoaderTables : std::enable_shared_from_this<LoaderTables> {
  LoaderTables(LoaderData& loader_data, LoaderKind loader_kind) : owner(loader_data), kind(loader_kind) {
    unnamed_module.loader_data = &owner;
  }
  // May define classes in java.* and use the VM's annotations.
  bool is_privileged() const { return kind != LoaderKind::kOther; }

  LoaderData& owner;
  const LoaderKind kind;
  Dictionary dictionary;
  Module unnamed_module;

  Mutex mutex;
  // The keys point into the values.
  std::unordered_map<std::string_view, std::unique_ptr<Module>> modules GUARDED_BY(mutex);
  std::unordered_map<std::string_view, Package*> packages GUARDED_BY(mutex);
  std::unordered_map<std::string, std::shared_ptr<ConstraintSet>> constraints GUARDED_BY(mutex);
  // The loaders that this one holds a root to.
  std::unordered_set<const LoaderTables*> kept_alive GUARDED_BY(mutex);
};

inline LoaderTables& defining_loader_of(const Class& klass) { return *klass.loader_data->tables; }
// At `place`, unless that is null.
void create_boot_loader_data(void* place);
// Null for a loader that the VM has not met.
LoaderData* existing_loader_data(Ref loader);

// Makes `initiating` an initiating loader of `klass` (JVMS 5.3), unless it has a class of that name already. Returns
// the one that it has afterwards. `complete` runs first, once nothing else can prevent the entry, while others who
// would enter the same name wait; it runs no Java code. Throws LinkageError if a loader constraint forbids the entry.
Result<Class*> enter_class(Thread& self, LoaderTables& initiating, Class& klass, FunctionRef<Result<>()> complete);

// Holds the monitor of a loader that is not parallel capable, which relies on the VM for that. A safepoint.
class LoaderLock {
 public:
  LoaderLock(Thread& self, LoaderData& loader_data);
  ~LoaderLock();
  bool is_held() const { return locked_.get(); }

 private:
  Thread& self_;
  Rooted locked_;
};

// One step of loading that this thread is in the middle of. Meeting the same step again means a cycle.
class LoadingStep {
 public:
  enum Kind { kAskingLoader, kLoadingSupertypes };

  LoadingStep(Kind kind, const LoaderTables& loader, std::string_view name);
  ~LoadingStep();
  LoadingStep(const LoadingStep&) = delete;
  // Throws ClassCircularityError, or StackOverflowError if the steps nest too deeply.
  Result<> check(Thread& self) const;
  // The steps belong to the native thread, so threads that share one must take theirs with them.
  static const LoadingStep* exchange_innermost(const LoadingStep* step);

 private:
  Kind kind_;
  const LoaderTables& loader_;
  std::string_view name_;
  const LoadingStep* outer_;
};

}  // namespace weft
