#include "gc/reachable_objects.h"

#include <algorithm>
#include <bit>

#include "gc/access.h"
#include "gc/memory_statistics.h"
#include "gc/roots.h"
#include "objects/loader_data.h"
#include "threads/handshake.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr size_t kBytesPerMarkPiece = 16 * kMiB, kBytesPerMarkWord = 64 * kObjectAlignment;

}  // namespace

Ref load_traced_field(Ref object, size_t offset) {
  if (is_referent(object, offset)) {
    Ref referent = load_referent(object, false);
    return has_died(referent) ? nullptr : referent;
  }
  bool is_link = offset == special_offsets.discovered && is_reference_object(*object->klass());
  return is_link ? nullptr : load_field<Ref>(object, offset);
}

void for_each_global_root(Heap& heap, FunctionRef<void(Ref)> visit) {
  for (RootSource* source : inspect(heap).root_sources().list()) {
    source->visit_strong([&](Ref* root) {
      if (Ref object = load_root(root)) visit(object);
    });
  }
}

ReachableObjects::ReachableObjects(Heap& heap) {
  for (LoaderData* data : list_loader_data([](LoaderData& each) { return each.is_permanent(); })) reach_loader(data);
  for_each_global_root(heap, [&](Ref object) { reach(object); });
  for_each_thread([&](Thread& thread) {
    visit_thread_roots(thread, [&](Ref* root) { reach(*root); });
    visit_thread_code(thread, [&](Ref object) { reach(object); });
  });
  while (!unscanned_.empty()) {
    Ref object = unscanned_.back();
    unscanned_.pop_back();
    scan(object);
  }
}

void ReachableObjects::reach(Ref object) {
  if (!object) return;
  const auto address = reinterpret_cast<uintptr_t>(object);
  std::vector<uint64_t>& piece =
      marks_.try_emplace(align_down(address, kBytesPerMarkPiece), kBytesPerMarkPiece / kBytesPerMarkWord).first->second;
  uint64_t& word = piece[address % kBytesPerMarkPiece / kBytesPerMarkWord];
  const uint64_t bit = uint64_t{1} << (address / kObjectAlignment % 64);
  if (word & bit) return;
  word |= bit;
  unscanned_.push_back(object);
}

void ReachableObjects::reach_loader(LoaderData* data) {
  if (data && loaders_.insert(data).second) data->visit_roots([&](Ref* root) { reach(load_root(root)); });
}

void ReachableObjects::reach_fields(Ref object, std::span<const ReferenceRun> runs) {
  for (ReferenceRun run : runs) {
    for (size_t i = 0; i < run.count; i++) reach(load_field<Ref>(object, run.offset + i * reference_bytes));
  }
}

void ReachableObjects::scan(Ref object) {
  const Class& klass = *object->klass();
  if (!klass.loader_data->is_immortal()) reach_loader(klass.loader_data);
  reach_fields(object, klass.references);
  if (klass.shape == Shape::kReferenceArray) {
    for (int32_t i = 0; i < array_length(object); i++) reach(load_element<Ref>(object, i));
  } else if (klass.shape == Shape::kLoader) {
    reach_loader(load_field<LoaderData*>(object, special_offsets.loader_data));
  } else if (is_reference_object(klass)) {
    reach(load_traced_field(object, special_offsets.referent));
  } else if (const Class* mirrored = klass.shape == Shape::kMirror ? class_of_mirror(object) : nullptr) {
    reach_loader(mirrored->loader_data);
    reach_fields(object, mirrored->static_references);
  }
}

void ReachableObjects::for_each(FunctionRef<void(Ref)> visit) const {
  std::vector<uintptr_t> starts;
  starts.reserve(marks_.size());
  for (const auto& [start, piece] : marks_) starts.push_back(start);
  std::sort(starts.begin(), starts.end());
  for (uintptr_t address : starts) {
    for (uint64_t word : marks_.at(address)) {
      for (; word != 0; word &= word - 1)
        visit(reinterpret_cast<Ref>(address + std::countr_zero(word) * kObjectAlignment));
      address += kBytesPerMarkWord;
    }
  }
}

}  // namespace weft
