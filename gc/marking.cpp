#include "gc/marking.h"

#include "gc/array_chunk.h"
#include "gc/parallel.h"
#include "objects/loader_data.h"

namespace weft {
namespace {

struct Marking {
  LiveMap& live;
  ReferenceProcessor& references;
  size_t largest_ordinary_object;
};

// A task is an object that may not be marked yet, so each object is touched once, when its task is performed.
class Marker final : public Tracer {
 public:
  explicit Marker(const Marking& marking) : marking_(marking), live_(marking.live) {}

  void reach(Ref object) {
    if (object && !live_.is_live(object)) queue.push(reinterpret_cast<Task>(object));
  }

  void reach(LoaderData* data) {
    // Relaxed: the flag only elects the worker that visits the roots.
    if (!data || data->marked.load(std::memory_order_relaxed) || data->marked.exchange(true, std::memory_order_relaxed))
      return;
    data->visit_roots([&](Ref* root) { reach(*root); });
  }

  void drain(size_t limit) override {
    perform_prefetched(
        queue, limit, [](Task task) { __builtin_prefetch(reinterpret_cast<void*>(task)); },
        [&](Task task) __attribute__((always_inline)) {
          if (ArrayChunks::is_one(task)) [[unlikely]]
            return ArrayChunks::scan(task, queue, [&](NarrowRef* slot) { reach(decode(*slot)); });
          mark(reinterpret_cast<Ref>(task));
        });
  }

  DiscoveredReferences discovered;

 private:
  [[gnu::always_inline]] void mark(Ref object) {
    const Class& klass = *object->klass();
    size_t size = object_size(object, klass);
    if (!live_.mark(object, size > marking_.largest_ordinary_object ? sizeof(Object) : size, is_alone)) return;
    reach(klass.loader_data);
    if (klass.shape != Shape::kPlain) {
      if (ArrayChunks::is_worthwhile(object, klass)) return queue.push(ArrayChunks::whole(object));
      if (!klass.is_array()) follow_special(object, klass);
    }
    for_each_strong_slot(object, klass, [&](NarrowRef* slot) { reach(decode(*slot)); });
  }

  void follow_special(Ref object, const Class& klass) {
    if (klass.shape == Shape::kMirror) {
      if (const Class* mirrored = class_of_mirror(object)) reach(mirrored->loader_data);
    } else if (klass.shape == Shape::kLoader) {
      reach(reinterpret_cast<LoaderData*>(load_field<int64_t>(object, special_offsets.loader_data)));
    } else if (Ref referent = decode(*referent_slot(object)); referent && !live_.is_live(referent)) {
      if (!marking_.references.discover(object, klass.shape, discovered)) reach(referent);
    }
  }

  const Marking marking_;
  LiveMap& live_;
};

}  // namespace

void mark_heap(const Regions& regions, const Roots& roots, ReferenceProcessor& references, LiveMap& live, int workers) {
  std::vector<LoaderData*> permanent = list_loader_data([](LoaderData& data) {
    data.marked.store(false, std::memory_order_relaxed);
    return data.is_permanent();
  });
  Marking marking{live, references, regions.largest_ordinary_object()};
  TracerTeam<Marker> team(workers, marking);
  team.trace(permanent.size() + roots.job_count(), [&](Marker& marker, size_t job) {
    if (job >= roots.job_count()) return marker.reach(permanent[job - roots.job_count()]);
    roots.visit(job, [&](Ref* root) { marker.reach(*root); });
    roots.visit_code(job, [&](Ref object) { marker.reach(object); });
  });

  std::vector<DiscoveredReferences*> discovered;
  for (const auto& marker : team) discovered.push_back(&marker->discovered);
  references.process(
      discovered, [&](Ref object) { return live.is_live(object) ? object : nullptr; },
      [&](std::span<const Ref> finalizable) {
        team.trace(finalizable.size(),
                   [&](Marker& marker, size_t job) { marker.reach(decode(*referent_slot(finalizable[job]))); });
      });
}

}  // namespace weft
