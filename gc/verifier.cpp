#include "gc/verifier.h"

#include <fmt/core.h>

#include <unordered_set>

#include "gc/filler.h"
#include "gc/side_table.h"
#include "objects/loader_data.h"
#include "objects/symbol.h"

namespace weft {
namespace {

void list_slot_runs(Ref object, bool with_referent, FunctionRef<void(size_t offset, size_t count)> visit) {
  const Class& klass = *object->klass();
  for (ReferenceRun run : klass.references) visit(run.offset, run.count);
  switch (klass.shape) {
    case Shape::kReferenceArray: return visit(klass.instance_size, static_cast<size_t>(array_length(object)));
    case Shape::kMirror:
      if (const Class* mirrored = class_of_mirror(object)) {
        for (ReferenceRun run : mirrored->static_references) visit(run.offset, run.count);
      }
      return;
    case Shape::kSoftReference:
    case Shape::kWeakReference:
    case Shape::kFinalReference:
    case Shape::kPhantomReference:
      if (with_referent) visit(special_offsets.referent, 1);
      return visit(special_offsets.discovered, 1);
    default: return;
  }
}

uint8_t start_bit(const void* address) { return 1 << (reinterpret_cast<uintptr_t>(address) / 8 % 8); }

class HeapVerifier {
 public:
  HeapVerifier(const Regions& regions, const HeapInvariants& invariants)
      : regions_(regions), invariants_(invariants), starts_(regions.memory()) {
    LoaderData::for_each([&](LoaderData& data) { loaders_.insert(&data); });
  }

  std::string run(const Roots& roots) {
    for (Region& region : regions_.touched()) parse(region);
    for (Region& region : regions_.touched()) {
      if (fault_.empty() && holds_blocks(region)) check_objects(region);
    }
    if (fault_.empty()) check_roots(roots);
    return fault_;
  }

 private:
  static bool holds_blocks(const Region& region) {
    return region.kind == RegionKind::kHumongous ? region.is_humongous_head() : region.kind != RegionKind::kFree;
  }

  void report(const char* problem, const void* address, std::string_view context = "") {
    if (problem && fault_.empty()) fault_ = fmt::format("{}: {} {}", problem, address, context);
  }

  void parse(Region& region) {
    if (!holds_blocks(region)) return;
    std::byte* top = (region.is_humongous_head() ? region.run().back() : region).top.load_relaxed();
    for (std::byte* at = region.bottom; at < top && fault_.empty();) {
      Ref block = object_at(at);
      if (!is_filler(block)) {
        if (!block->klass() || !loaders_.contains(block->klass()->loader_data)) return report("no loaded class", at);
        *starts_.entry(at) |= start_bit(at);
      }
      auto size = static_cast<size_t>(end_of_block(at) - at);
      if (size == 0 || size % kObjectAlignment != 0 || size > static_cast<size_t>(top - at)) {
        return report("impossible size", at);
      }
      report(invariants_.check_block(block, size), at);
      at += size;
    }
  }

  bool is_object(Ref target) const {
    std::span<std::byte> heap = regions_.memory();
    return bytes_of(target) >= heap.data() && bytes_of(target) < heap.data() + heap.size() &&
           reinterpret_cast<uintptr_t>(target) % kObjectAlignment == 0 && (*starts_.entry(target) & start_bit(target));
  }

  void check_objects(const Region& region) {
    for (std::byte* at = region.bottom; at < region.top.load_relaxed(); at = end_of_block(at)) {
      if (!is_filler(object_at(at)) && !invariants_.is_known_dead(object_at(at))) check_object(object_at(at));
    }
  }

  void check_object(Ref object) {
    const Class* mirrored = object->klass()->shape == Shape::kMirror ? class_of_mirror(object) : nullptr;
    if (mirrored && !loaders_.contains(mirrored->loader_data)) return report("mirror of an unloaded class", object);
    list_slot_runs(object, true, [&](size_t offset, size_t count) { check_slots(object, offset, count); });
  }

  void check_slots(Ref holder, size_t offset, size_t count) {
    for (const NarrowRef& slot : std::span(address_in<NarrowRef>(holder, offset), count)) {
      Ref target = decode(slot);
      if (!target || !fault_.empty()) continue;
      const char* problem = is_object(target) ? invariants_.check_reference(holder, &slot, target) : "not an object";
      if (!problem) continue;
      report(problem, target,
             fmt::format("at offset {} of {}, a {}", reinterpret_cast<const std::byte*>(&slot) - bytes_of(holder),
                         static_cast<void*>(holder), holder->klass()->name->view()));
    }
  }

  bool check_root(Ref target, std::string_view context) {
    if (target && !is_object(target)) report("not an object", target, context);
    return target && fault_.empty();
  }

  void check_roots(const Roots& roots) {
    std::unordered_set<Ref*> seen;
    for (size_t job = 0; job < roots.job_count(); ++job) {
      roots.visit(job, [&](Ref* root) {
        // Compaction would move it twice.
        if (check_root(*root, "in a root") && !seen.insert(root).second) report("root visited twice", root);
      });
      roots.visit_code(job, [&](Ref target) { check_root(target, "in running code"); });
    }
    LoaderData::for_each([&](LoaderData& data) {
      if (data.is_condemned()) return;
      data.visit_roots([&](Ref* root) {
        if (check_root(*root, "in a loader's root")) report(invariants_.check_loader_root(data, *root), *root);
      });
    });
    roots.sweep_weak(
        [&](Ref target) {
          check_root(target, "in a weak root");
          return target;
        },
        false);
  }

  const Regions& regions_;
  const HeapInvariants& invariants_;
  SideTable<uint8_t, 6> starts_;
  std::unordered_set<const LoaderData*> loaders_;
  std::string fault_;
};

// Visits each strongly reachable object and loader once, with an object that holds it or null for a root.
void trace_reachable(const Regions& regions, const Roots& roots, FunctionRef<void(Ref, Ref)> visit_object,
                     FunctionRef<void(LoaderData&, Ref)> visit_loader, FunctionRef<Ref(Ref, size_t)> read) {
  SideTable<uint8_t, 6> seen(regions.memory());
  std::unordered_set<LoaderData*> seen_loaders;
  std::vector<Ref> pending;
  Ref holder = nullptr;
  auto reach = [&](Ref object) {
    if (!object || (*seen.entry(object) & start_bit(object))) return;
    *seen.entry(object) |= start_bit(object);
    pending.push_back(object);
    visit_object(object, holder);
  };
  auto reach_loader = [&](LoaderData* data) {
    if (!data || !seen_loaders.insert(data).second) return;
    visit_loader(*data, holder);
    data->visit_roots([&](Ref* root) { reach(*root); });
  };
  for (LoaderData* data : list_loader_data([](LoaderData& each) { return each.is_permanent(); })) reach_loader(data);
  for (size_t job = 0; job < roots.job_count(); ++job) {
    roots.visit(job, [&](Ref* root) { reach(*root); });
    roots.visit_code(job, reach);
  }
  while (!pending.empty()) {
    holder = pending.back();
    pending.pop_back();
    const Class& klass = *holder->klass();
    reach_loader(klass.loader_data);
    if (klass.shape == Shape::kMirror && class_of_mirror(holder)) reach_loader(class_of_mirror(holder)->loader_data);
    if (klass.shape == Shape::kLoader) reach_loader(*address_in<LoaderData*>(holder, special_offsets.loader_data));
    list_slot_runs(holder, false, [&](size_t offset, size_t count) {
      for (size_t i = 0; i < count; ++i) reach(read(holder, offset + i * reference_bytes));
    });
  }
}

}  // namespace

std::string find_heap_fault(const Regions& regions, const Roots& roots, const HeapInvariants& invariants) {
  return HeapVerifier(regions, invariants).run(roots);
}

std::string find_marking_fault(const Regions& regions, const Roots& roots, FunctionRef<bool(Ref)> is_unmarked,
                               FunctionRef<bool(const LoaderData&)> is_loader_unmarked,
                               FunctionRef<Ref(Ref, size_t)> read) {
  std::string fault;
  auto name_holder = [](Ref holder) { return holder ? holder->klass()->name->view() : "a root"; };
  trace_reachable(
      regions, roots,
      [&](Ref object, Ref holder) {
        if (!fault.empty() || !is_unmarked(object)) return;
        fault = fmt::format("{}, a {}, is not marked, but is held by {}", static_cast<void*>(object),
                            object->klass()->name->view(), name_holder(holder));
      },
      [&](LoaderData& data, Ref holder) {
        if (fault.empty() && is_loader_unmarked(data))
          fault = fmt::format("a loader is not marked, but is held by {}", name_holder(holder));
      },
      read);
  return fault;
}

std::string find_marking_fault(const Regions& regions, const Roots& roots, FunctionRef<bool(Ref)> is_unmarked) {
  return find_marking_fault(
      regions, roots, is_unmarked, [](const LoaderData& data) { return !data.is_live(); },
      [](Ref holder, size_t offset) { return load_field<Ref>(holder, offset); });
}

}  // namespace weft
