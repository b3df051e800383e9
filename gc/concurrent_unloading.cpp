#include "gc/concurrent_unloading.h"

#include "threads/handshake.h"

namespace weft {

void condemn_dead_loaders(Thread& self) {
  UnloadingPace pace(self);
  LoaderData::for_each_while([&](LoaderData& data) {
    if (!data.is_live()) data.condemn();
    return pace.may_go_on();
  });
}

void unload_classes_concurrently(Thread& self, const RootSources& sources) {
  UnloadingPace pace(self);
  if (LoaderData::for_each_while([&](LoaderData& data) { return data.is_live() && pace.may_go_on(); })) return;
  for (RootSource* source : sources.list()) {
    if (pace.may_go_on()) source->unload_classes(pace);
  }
  if (!pace.may_go_on()) return;

  std::vector<LoaderData*> dead = LoaderData::unlink_unmarked();
  for (LoaderData* data : dead) {
    data->run_releases();
    self.poll();
  }
  handshake_all(self, [](Thread&) {});
  for (LoaderData* data : dead) {
    LoaderData::destroy(data);
    self.poll();
  }
}

}  // namespace weft
