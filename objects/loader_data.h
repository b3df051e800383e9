// The unit of class unloading: the metadata and roots of one class loader, or of one weakly held hidden class.
//
// It is live if it is permanent, or if a collection reaches its loader object, a mirror or an instance of one of its
// classes, or a frame of one of its methods. While live, its roots are strong.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "objects/root.h"

namespace weft {

struct RootBlock;
struct Symbol;
struct LoaderTables;  // Dictionary, packages and modules; see runtime/loading.

class LoaderData {
 public:
  // Registers a new one, once `prepare` has run. `loader` is null for the boot loader. A permanent one may be given its
  // `place`. No safepoint.
  static LoaderData* create(
      Ref loader, bool permanent, FunctionRef<void(LoaderData&)> prepare = [](LoaderData&) {}, void* place = nullptr);
  // At a safepoint, or where none can intervene.
  static void for_each(FunctionRef<void(LoaderData&)> visit);
  // Leaves off once `visit` gives false. It may reach safepoints, but must do that if unloadings() has changed.
  static bool for_each_while(FunctionRef<bool(LoaderData&)> visit);
  // At a safepoint, once nothing refers to their metadata: frees all that are neither permanent nor marked.
  static void free_unmarked();
  // The same in steps, for one Running thread at a time. Those that have been unlinked belong to the caller, who runs
  // the releases of all of them, waits for threads that may still be looking at one, and destroys them.
  static std::vector<LoaderData*> unlink_unmarked();
  void run_releases();
  static void destroy(LoaderData* data) { delete data; }
  // How often any have been unlinked.
  static uint64_t unloadings();

  // Zeroed metadata below 2 GiB. Thread-safe, no safepoint. Null when metaspace is exhausted.
  void* allocate(size_t size, size_t alignment = 8);
  // For the few small records whose making has no way to fail. It passes MaxMetaspaceSize if it must.
  void* allocate_regardless(size_t size);
  // While one is set, allocate() lists in it the blocks that it gives to this thread.
  using Journal = std::vector<std::span<std::byte>>;
  static void keep_journal(Journal* journal);
  // Takes back a block that nothing refers to, for later allocations of this loader.
  void deallocate(void* block, size_t size);
  // A root that lasts as long as this does. It is written only here and by the collector, and read with load_root().
  // Thread-safe, no safepoint.
  Ref* add_root(Ref object);
  // May run beside add_root, and then may miss the new roots.
  void visit_roots(FunctionRef<void(Ref*)> visit);
  // Runs `release(argument)` when this is freed, for side tables in the native heap. It may not read the metadata of
  // a loader that outlives this one. Thread-safe.
  void on_free(void (*release)(void*), void* argument);
  // Takes over one count of Symbol::owners. Thread-safe.
  void adopt_symbol(const Symbol* symbol);
  // The metaspace held by all that can be unloaded.
  static size_t unloadable_bytes();

  // For the start-up snapshot, while the VM has one thread. A new loader can adopt the roots of an earlier VM's.
  std::vector<std::span<std::byte>> chunks() const;
  RootBlock* root_blocks() const;
  void adopt_root_blocks(RootBlock* blocks);

  // Counts as permanent until unpin(), for as long as no object can keep it live. Called by a Running thread.
  void pin() { pinned_.store_relaxed(true); }
  // A marking may have begun and not yet listed its roots. The release pairs with is_permanent(), so that it then finds
  // one of the two.
  void unpin() {
    marked.store(true, std::memory_order_relaxed);
    pinned_.store_release(false);
  }

  Ref loader() const { return load_root(loader_); }
  bool is_permanent() const { return permanent_ || pinned_.load_acquire(); }
  // Permanent for good, and not just pinned.
  bool is_immortal() const { return permanent_; }
  bool is_live() const { return is_permanent() || marked.load(std::memory_order_relaxed); }
  // A concurrent marking has ended without reaching it. Relaxed: a handshake follows before its objects are freed.
  void condemn() { condemned_.store_relaxed(true); }
  bool is_condemned() const { return condemned_.load_relaxed(); }

  // The collector's. A full collection clears `marked` first; add_root sets `may_hold_young`.
  std::atomic<bool> marked = true;
  std::atomic<bool> may_hold_young = true;
  // Shared with the defining loader's own LoaderData when this is a hidden class's.
  LoaderTables* tables = nullptr;
  // Linked by Class::next_in_loader.
  Shared<Class*> classes;

 private:
  struct Storage;
  LoaderData() = default;
  ~LoaderData();

  Storage* storage_ = nullptr;
  Shared<LoaderData*> next_;
  Ref* loader_ = nullptr;
  bool permanent_ = false;
  Shared<bool> pinned_, condemned_;
};

}  // namespace weft
