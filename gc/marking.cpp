#include "gc/marking.h"

#include "gc/marker.h"
#include "gc/object_slots.h"

namespace weft {

void mark_heap(const Snapshot& snapshot, const Roots& roots, ReferenceProcessor& references, int workers,
               bool clears_all_soft) {
  std::vector<LoaderData*> permanent = unmark_loaders();
  Marking marking{snapshot, references, clears_all_soft};
  TracerTeam<Marker> team(workers, marking);
  team.trace(permanent.size() + roots.job_count(), [&](Marker& marker, size_t job) {
    if (job >= roots.job_count()) return marker.reach(permanent[job - roots.job_count()]);
    roots.visit(job, [&](Ref* root) { marker.reach(*root); });
    roots.visit_code(job, [&](Ref object) { marker.reach(object); });
  });
  references.process(
      discovered_by(team), [&](Ref object) { return snapshot.is_unmarked(object) ? nullptr : object; },
      [&](std::span<const Ref> finalizable) {
        team.trace(finalizable.size(),
                   [&](Marker& marker, size_t job) { marker.reach(decode(*referent_slot(finalizable[job]))); });
      });
}

}  // namespace weft
