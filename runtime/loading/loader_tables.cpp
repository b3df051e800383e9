#include "runtime/loading/loader_tables.h"

#include <utility>

#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/keyed_lock.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loader_constraints.h"
#include "runtime/support/exceptions.h"
#include "sync/locking.h"

namespace weft {
namespace {

constinit KnownField<Ref> loader_unnamed_module("java/lang/ClassLoader", "unnamedModule");
constinit KnownField<Ref> loader_parallel_locks("java/lang/ClassLoader", "parallelLockMap");

constinit LoaderData* the_boot_loader_data = nullptr;
constinit Mutex loader_creation_mutex;
// A virtual thread is pinned while it loads classes.
constinit thread_local const LoadingStep* innermost_loading_step = nullptr;

LoaderData& new_loader_data(Ref loader, LoaderKind kind, bool permanent, void* place = nullptr) {
  using Holder = std::shared_ptr<LoaderTables>;
  return *LoaderData::create(
      loader, permanent,
      [&](LoaderData& data) {
        Holder tables = std::make_shared<LoaderTables>(data, kind);
        data.tables = tables.get();
        data.on_free([](void* holder) { delete static_cast<Holder*>(holder); }, new Holder(std::move(tables)));
      },
      place);
}

void keep_alive(LoaderTables& keeper, const LoaderTables& kept) {
  if (&keeper == &kept || kept.owner.is_immortal()) return;
  MutexLock lock(keeper.mutex);
  if (keeper.kept_alive.insert(&kept).second) keeper.owner.add_root(kept.owner.loader());
}

}  // namespace

void create_boot_loader_data(void* place) {
  the_boot_loader_data = &new_loader_data(nullptr, LoaderKind::kBoot, true, place);
}

LoaderData& boot_loader_data() { return *the_boot_loader_data; }

LoaderData* existing_loader_data(Ref loader) {
  if (!loader) return the_boot_loader_data;
  // Pairs with the release in loader_data_of().
  return load_field<LoaderData*, AccessMode::kAcquireRelease>(loader, special_offsets.loader_data);
}

LoaderData& loader_data_of(Ref loader) {
  if (LoaderData* known = existing_loader_data(loader)) return *known;
  MutexLock lock(loader_creation_mutex);
  if (LoaderData* known = existing_loader_data(loader)) return *known;
  const Class& type = *loader->klass();
  std::string_view boot_name = type.loader_data->loader() ? "" : type.name->view();
  bool is_platform = boot_name == "jdk/internal/loader/ClassLoaders$PlatformClassLoader";
  bool is_application = boot_name == "jdk/internal/loader/ClassLoaders$AppClassLoader";
  LoaderData& data =
      new_loader_data(loader, is_platform ? LoaderKind::kPlatform : LoaderKind::kOther, is_platform || is_application);
  data.tables->unnamed_module.root.store_relaxed(data.add_root(loader_unnamed_module.get(loader)));
  store_field<LoaderData*, AccessMode::kAcquireRelease>(loader, special_offsets.loader_data, &data);
  return data;
}

Result<Class*> enter_class(Thread& self, LoaderTables& initiating, Class& klass, FunctionRef<Result<>()> complete) {
  std::string_view name = klass.name->view();
  std::string other_loader;
  {
    KeyedLock lock(self, name);
    if (Class* existing = initiating.dictionary.find(name)) return existing;
    const LoaderTables* required = required_defining_loader(initiating, name);
    if (!required || required == &defining_loader_of(klass)) {
      TRY(complete());
      settle_constraints(initiating, klass);
      keep_alive(initiating, defining_loader_of(klass));
      initiating.dictionary.add(klass);
      return &klass;
    }
    other_loader = describe_loader(required->owner) + ".";
    if (const Class* other = required->dictionary.find(name))
      other_loader += " (" + describe_location_with_parent(*other) + ")";
  }
  return throw_new(self, kLinkageError,
                   "loader constraint violation: loader {0} wants to load {1} {2}. A different {1} with the same name "
                   "was previously loaded by {3}",
                   describe_loader(initiating.owner), describe_kind(klass), klass.external_name(), other_loader);
}

LoaderLock::LoaderLock(Thread& self, LoaderData& loader_data) : self_(self), locked_(self, nullptr) {
  Ref loader = loader_data.loader();
  if (!loader || loader_parallel_locks.get(loader)) return;
  locked_.set(loader);
  monitor_enter(self, loader);
}

LoaderLock::~LoaderLock() {
  // Native code can have released it already; there is then nothing to undo.
  if (is_held()) static_cast<void>(monitor_exit(self_, locked_.get()));
}

LoadingStep::LoadingStep(Kind kind, const LoaderTables& loader, std::string_view name)
    : kind_(kind), loader_(loader), name_(name), outer_(std::exchange(innermost_loading_step, this)) {}

LoadingStep::~LoadingStep() { innermost_loading_step = outer_; }

const LoadingStep* LoadingStep::exchange_innermost(const LoadingStep* step) {
  return std::exchange(innermost_loading_step, step);
}

Result<> LoadingStep::check(Thread& self) const {
  for (const LoadingStep* step = outer_; step; step = step->outer_) {
    if (step->kind_ == kind_ && &step->loader_ == &loader_ && step->name_ == name_)
      return throw_message(self, kClassCircularityError, name_);
  }
  return check_c_stack(self);
}

}  // namespace weft
