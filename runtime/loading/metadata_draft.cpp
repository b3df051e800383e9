#include "runtime/loading/metadata_draft.h"

#include <atomic>

#include "gc/heap.h"
#include "runtime/loading/class_loading.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

constexpr size_t kFirstUnloadingThreshold = 24 * kMiB;

// Relaxed: it only decides when to collect.
constinit std::atomic<size_t> unloading_threshold = kFirstUnloadingThreshold;

// A collection costs in proportion to the heap, so a large one waits for more metadata.
size_t next_unloading_threshold() {
  size_t survivors = LoaderData::unloadable_bytes();
  return survivors + std::max({kFirstUnloadingThreshold, survivors, the_heap->used_bytes() / 8});
}

Result<> retry_after_collection(Thread& self, FunctionRef<bool()> attempt) {
  if (attempt()) return {};
  the_heap->collect(self, CollectionCause::kMetaspace);
  if (attempt()) return {};
  return throw_out_of_memory(self, Exhausted::kMetaspace);
}

}  // namespace

Result<void*> allocate_metadata(Thread& self, LoaderData& owner, size_t size, size_t alignment) {
  void* block = nullptr;
  TRY(retry_after_collection(self, [&] { return (block = owner.allocate(size, alignment)) != nullptr; }));
  return block;
}

void unload_classes_if_due(Thread& self) {
  size_t threshold = unloading_threshold.load(std::memory_order_relaxed);
  // A concurrent cycle frees metadata after the threshold has been set.
  if (size_t lower = next_unloading_threshold(); lower < threshold && threshold != SIZE_MAX) {
    unloading_threshold.compare_exchange_strong(threshold, lower, std::memory_order_relaxed);
    return;
  }
  if (LoaderData::unloadable_bytes() <= threshold ||
      !unloading_threshold.compare_exchange_strong(threshold, SIZE_MAX, std::memory_order_relaxed))
    return;
  the_heap->collect(self, CollectionCause::kMetaspaceGrowth);
  unloading_threshold.store(next_unloading_threshold(), std::memory_order_relaxed);
}

Result<> MetadataDraft::record(FunctionRef<bool()> attempt) {
  return retry_after_collection(self_, [&] {
    size_t earlier = blocks_.size();
    LoaderData::keep_journal(&blocks_);
    bool succeeded = attempt();
    LoaderData::keep_journal(nullptr);
    if (!succeeded) discard(earlier);
    return succeeded;
  });
}

Result<void*> MetadataDraft::allocate(size_t size, size_t alignment) {
  void* block = TRY(allocate_metadata(self_, owner_, size, alignment));
  blocks_.emplace_back(static_cast<std::byte*>(block), size);
  return block;
}

void MetadataDraft::discard(size_t keep_first) {
  for (std::span<std::byte> block : std::span(blocks_).subspan(keep_first))
    owner_.deallocate(block.data(), block.size());
  blocks_.resize(keep_first);
}

}  // namespace weft
