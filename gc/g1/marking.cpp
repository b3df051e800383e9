#include "gc/g1/marking.h"

#include "gc/marker_loop.h"

namespace weft::g1 {
namespace {

class NarrowMarker final : public MarkerLoop<NarrowMarker, NarrowRef> {
 public:
  explicit NarrowMarker(const Marking& marking)
      : MarkerLoop(marking), largest_ordinary_object_(snapshot_.regions.largest_ordinary_object()) {}

  static Ref follow(const NarrowRef* slot) { return decode(load<AccessMode::kPlain>(slot)); }
  bool set_mark(Ref object, size_t size) {
    return snapshot_.live.mark(object, size > largest_ordinary_object_ ? sizeof(Object) : size, is_alone);
  }
  static size_t perform_own(Task /*task*/) { fatal("unknown task"); }

 private:
  const size_t largest_ordinary_object_;
};

}  // namespace

std::unique_ptr<Marker> make_marker(const Marking& marking) { return std::make_unique<NarrowMarker>(marking); }

void mark_heap(const Marking& marking, const Roots& roots, int workers) {
  std::vector<LoaderData*> permanent = unmark_loaders();
  TracerTeam<NarrowMarker> team(workers, marking);
  team.trace(permanent.size() + roots.job_count(), [&](Marker& marker, size_t job) {
    if (job >= roots.job_count()) return marker.reach(permanent[job - roots.job_count()]);
    roots.visit(job, [&](Ref* root) { marker.reach(*root); });
    roots.visit_code(job, [&](Ref object) { marker.reach(object); });
  });
  std::vector<DiscoveredReferences*> discovered;
  for (const auto& marker : team) discovered.push_back(&marker->discovered);
  marking.references.process(
      discovered, [&](Ref object) { return marking.snapshot.is_unmarked(object) ? nullptr : object; },
      [&](std::span<const Ref> finalizable) {
        team.trace(finalizable.size(),
                   [&](Marker& marker, size_t job) { marker.reach(decode(*referent_slot(finalizable[job]))); });
      });
}

}  // namespace weft::g1
