#include "objects/loader_data.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "base/check.h"
#include "base/mutex.h"
#include "base/units.h"
#include "objects/metaspace.h"
#include "objects/symbol.h"

namespace weft {
namespace {

// A lambda's class fits the first chunk or two. Later ones grow with the loader, so at most a third is unused.
constexpr size_t kFirstChunkSize = 2 * kKiB;
constexpr size_t kLargestChunkSize = 64 * kKiB;
constexpr uint32_t kFirstRootBlockSlots = 6;
constexpr uint32_t kLargestRootBlockSlots = 254;

// Links are stored with release and read with acquire. An entry that has been unlinked still leads to the older ones.
constinit std::atomic<LoaderData*> newest_loader_data = nullptr;
// Relaxed: it changes in a pause, or on the one thread that reads it.
constinit std::atomic<uint64_t> unloading_count = 0;
// Relaxed: it only decides when to collect.
constinit std::atomic<size_t> unloadable_metaspace = 0;
constinit thread_local LoaderData::Journal* allocation_journal = nullptr;

}  // namespace

// In metaspace, so that compiled code reaches a root through a 32-bit address. The slots follow.
struct RootBlock {
  RootBlock* older;
  uint32_t capacity;
  Shared<uint32_t> used;

  Ref* slots() { return reinterpret_cast<Ref*>(this + 1); }
};

struct LoaderData::Storage {
  explicit Storage(bool can_unload) : unloadable(can_unload) {}

  void* allocate(size_t size, size_t alignment, MetaspaceLimit limit) REQUIRES(mutex) {
    size = align_up(size, 8);
    if (!spare_blocks.empty()) [[unlikely]] {
      if (void* block = reuse_spare_block(size, alignment)) return block;
    }
    uintptr_t start = align_up(top, alignment);
    if (top == 0 || start + size > end) [[unlikely]]
      return allocate_in_new_chunk(size, limit);
    top = start + size;
    return reinterpret_cast<void*>(start);
  }

  void* allocate_regardless(size_t size) REQUIRES(mutex) {
    void* memory = allocate(size, 8, MetaspaceLimit::kExceed);
    if (!memory) fatal("no address space below 2 GiB is left for class metadata");
    return memory;
  }

  void* allocate_in_new_chunk(size_t size, MetaspaceLimit limit) REQUIRES(mutex) {
    size_t needed = align_up(std::max<size_t>(size, 1), kMetaspaceGranule);
    size_t usual = std::clamp(align_down(chunk_bytes / 2, kMetaspaceGranule), kFirstChunkSize, kLargestChunkSize);
    // A large block gets a chunk to itself, and the current chunk stays in use.
    std::span<std::byte> chunk;
    if (needed <= usual / 2) chunk = take_metaspace_chunk(usual, MetaspaceLimit::kObserve);
    if (chunk.empty()) chunk = take_metaspace_chunk(needed, limit);
    if (chunk.empty()) return nullptr;
    chunks.push_back(chunk);
    chunk_bytes += chunk.size();
    if (unloadable) unloadable_metaspace.fetch_add(chunk.size(), std::memory_order_relaxed);
    if (chunk.size() - size > end - top) {
      top = reinterpret_cast<uintptr_t>(chunk.data()) + size;
      end = reinterpret_cast<uintptr_t>(chunk.data()) + chunk.size();
    }
    return chunk.data();
  }

  // Blocks are not split, so that a definition that fails again and again finds the very blocks it gave back.
  void* reuse_spare_block(size_t size, size_t alignment) REQUIRES(mutex) {
    auto found = spare_blocks.find({size, alignment >= kClassAlignment});
    if (found == spare_blocks.end() && alignment < kClassAlignment) found = spare_blocks.find({size, true});
    if (found == spare_blocks.end() || reinterpret_cast<uintptr_t>(found->second) % alignment != 0) return nullptr;
    void* block = found->second;
    spare_blocks.erase(found);
    return block;
  }

  // Each count stands for one call of intern(), and one for each symbol is enough.
  void drop_repeated_symbols() REQUIRES(mutex) {
    std::sort(symbols.begin(), symbols.end());
    size_t kept = 0;
    for (const Symbol* symbol : symbols) {
      if (kept > 0 && symbols[kept - 1] == symbol)
        release_symbol(symbol);
      else
        symbols[kept++] = symbol;
    }
    symbols.resize(kept);
    symbols.reserve(2 * kept);
  }

  const bool unloadable;
  Mutex mutex;
  uintptr_t top GUARDED_BY(mutex) = 0;
  uintptr_t end GUARDED_BY(mutex) = 0;
  size_t chunk_bytes GUARDED_BY(mutex) = 0;
  std::vector<std::span<std::byte>> chunks GUARDED_BY(mutex);
  // By size, and by whether a Class may lie there.
  std::multimap<std::pair<size_t, bool>, void*> spare_blocks GUARDED_BY(mutex);
  Shared<RootBlock*> roots;  // Changes under the mutex.
  std::vector<const Symbol*> symbols GUARDED_BY(mutex);
  std::vector<std::pair<void (*)(void*), void*>> releases GUARDED_BY(mutex);
};

LoaderData* LoaderData::create(Ref loader, bool permanent, FunctionRef<void(LoaderData&)> prepare, void* place) {
  auto* data = place ? new (place) LoaderData : new LoaderData;
  data->storage_ = new Storage(!permanent);
  data->permanent_ = permanent;
  data->loader_ = data->add_root(loader);
  prepare(*data);
  LoaderData* older = newest_loader_data.load(std::memory_order_acquire);
  do {
    data->next_.store_relaxed(older);
  } while (!newest_loader_data.compare_exchange_weak(older, data, std::memory_order_acq_rel));
  return data;
}

LoaderData::~LoaderData() {
  for (const Symbol* symbol : storage_->symbols) release_symbol(symbol);
  for (std::span<std::byte> chunk : storage_->chunks) return_metaspace_chunk(chunk);
  unloadable_metaspace.fetch_sub(storage_->chunk_bytes, std::memory_order_relaxed);
  delete storage_;
}

void LoaderData::for_each(FunctionRef<void(LoaderData&)> visit) {
  for_each_while([&](LoaderData& data) {
    visit(data);
    return true;
  });
}

bool LoaderData::for_each_while(FunctionRef<bool(LoaderData&)> visit) {
  for (LoaderData* data = newest_loader_data.load(std::memory_order_acquire); data; data = data->next_.load_acquire()) {
    if (!visit(*data)) return false;
  }
  return true;
}

std::vector<LoaderData*> LoaderData::unlink_unmarked() {
  unloading_count.fetch_add(1, std::memory_order_relaxed);
  std::vector<LoaderData*> dead;
  // Only the head of the list is contended. Whatever is pushed there is live.
  LoaderData* kept = newest_loader_data.load(std::memory_order_acquire);
  while (kept && !kept->is_live()) {
    LoaderData* older = kept->next_.load_relaxed();
    if (newest_loader_data.compare_exchange_strong(kept, older, std::memory_order_acq_rel))
      dead.push_back(std::exchange(kept, older));
  }
  while (LoaderData* next = kept ? kept->next_.load_relaxed() : nullptr) {
    if (next->is_live()) {
      kept = next;
    } else {
      dead.push_back(next);
      kept->next_.store_release(next->next_.load_relaxed());
    }
  }
  return dead;
}

void LoaderData::run_releases() NO_THREAD_SAFETY_ANALYSIS {
  for (auto [release, argument] : storage_->releases) release(argument);
}

void LoaderData::free_unmarked() {
  std::vector<LoaderData*> dead = unlink_unmarked();
  // A release function may read the metadata of another loader that dies with its own.
  for (LoaderData* data : dead) data->run_releases();
  for (LoaderData* data : dead) destroy(data);
}

uint64_t LoaderData::unloadings() { return unloading_count.load(std::memory_order_relaxed); }

size_t LoaderData::unloadable_bytes() { return unloadable_metaspace.load(std::memory_order_relaxed); }

void* LoaderData::allocate(size_t size, size_t alignment) {
  WEFT_ASSERT(alignment <= kMetaspaceGranule);
  MutexLock lock(storage_->mutex);
  void* block = storage_->allocate(size, alignment, MetaspaceLimit::kObserve);
  if (block && allocation_journal) allocation_journal->emplace_back(static_cast<std::byte*>(block), size);
  return block;
}

void* LoaderData::allocate_regardless(size_t size) {
  MutexLock lock(storage_->mutex);
  return storage_->allocate_regardless(size);
}

void LoaderData::keep_journal(Journal* journal) { allocation_journal = journal; }

void LoaderData::deallocate(void* block, size_t size) {
  size = align_up(size, 8);
  if (size == 0) return;
  std::memset(block, 0, size);
  MutexLock lock(storage_->mutex);
  storage_->spare_blocks.emplace(std::pair(size, reinterpret_cast<uintptr_t>(block) % kClassAlignment == 0), block);
}

Ref* LoaderData::add_root(Ref object) {
  MutexLock lock(storage_->mutex);
  RootBlock* block = storage_->roots.load_relaxed();
  if (!block || block->used.load_relaxed() == block->capacity) {
    uint32_t capacity = block ? std::min(2 * block->capacity + 2, kLargestRootBlockSlots) : kFirstRootBlockSlots;
    void* memory = storage_->allocate_regardless(sizeof(RootBlock) + capacity * sizeof(Ref));
    block = new (memory) RootBlock{block, capacity, 0};
    storage_->roots.store_release(block);
  }
  uint32_t used = block->used.load_relaxed();
  Ref* root = block->slots() + used;
  *root = object;
  // Both releases pair with the acquires in visit_roots(): they publish the block, and the root and its object.
  block->used.store_release(used + 1);
  // Pairs with the acquire that clears it: whoever does so finds the root.
  may_hold_young.store(true, std::memory_order_release);
  return root;
}

void LoaderData::visit_roots(FunctionRef<void(Ref*)> visit) {
  for (RootBlock* block = storage_->roots.load_acquire(); block; block = block->older) {
    for (Ref& root : std::span(block->slots(), block->used.load_acquire())) visit(&root);
  }
}

std::vector<std::span<std::byte>> LoaderData::chunks() const {
  MutexLock lock(storage_->mutex);
  return storage_->chunks;
}

RootBlock* LoaderData::root_blocks() const { return storage_->roots.load_relaxed(); }

void LoaderData::adopt_root_blocks(RootBlock* blocks) {
  WEFT_ASSERT(!root_blocks()->older);
  root_blocks()->older = blocks;
}

void LoaderData::on_free(void (*release)(void*), void* argument) {
  MutexLock lock(storage_->mutex);
  storage_->releases.emplace_back(release, argument);
}

void LoaderData::adopt_symbol(const Symbol* symbol) {
  MutexLock lock(storage_->mutex);
  if (storage_->symbols.size() == storage_->symbols.capacity() && storage_->symbols.size() >= 256)
    storage_->drop_repeated_symbols();
  storage_->symbols.push_back(symbol);
}

}  // namespace weft
