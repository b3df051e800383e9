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
#include "objects/object.h"

namespace weft {

struct Symbol;
struct LoaderTables;  // Dictionary, packages and modules; see runtime/loading.

class LoaderData {
 public:
  // Registers a new one. `loader` is null for the boot loader. No safepoint.
  static LoaderData* create(Ref loader, bool permanent);
  // At a safepoint, or where none can intervene.
  static void for_each(FunctionRef<void(LoaderData&)> visit);
  // At a safepoint, once nothing refers to their metadata: frees all that are neither permanent nor marked.
  static void free_unmarked();

  // Zeroed metadata below 2 GiB. Thread-safe, no safepoint. Null when metaspace is exhausted.
  void* allocate(size_t size, size_t alignment = 8);
  // While one is set, allocate() lists in it the blocks that it gives to this thread.
  using Journal = std::vector<std::span<std::byte>>;
  static void keep_journal(Journal* journal);
  // Takes back a block that nothing refers to, for later allocations of this loader.
  void deallocate(void* block, size_t size);
  // A root that lasts as long as this does. It is written only here and by the collector. Thread-safe, no safepoint.
  Ref* add_root(Ref object);
  // At a safepoint.
  void visit_roots(FunctionRef<void(Ref*)> visit);
  // Runs `release(argument)` when this is freed, for side tables in the native heap. Thread-safe.
  void on_free(void (*release)(void*), void* argument);
  // Takes over one count of Symbol::owners. Thread-safe.
  void adopt_symbol(const Symbol* symbol);
  // The metaspace held by all that can be unloaded.
  static size_t unloadable_bytes();

  // Counts as permanent until unpin(), for as long as no object can keep it live. Called by a Running thread.
  void pin() { pinned_ = true; }
  void unpin() {
    marked.store(true, std::memory_order_relaxed);
    pinned_ = false;
  }

  Ref loader() const { return *loader_; }
  bool is_permanent() const { return permanent_ || pinned_; }
  // Permanent for good, and not just pinned.
  bool is_immortal() const { return permanent_; }
  bool is_live() const { return is_permanent() || marked.load(std::memory_order_relaxed); }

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
  LoaderData* next_ = nullptr;
  Ref* loader_ = nullptr;
  bool permanent_ = false;
  bool pinned_ = false;
};

}  // namespace weft
