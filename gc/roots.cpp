#include "gc/roots.h"

#include <algorithm>

#include "gc/concurrent_unloading.h"
#include "objects/loader_data.h"
#include "threads/handshake.h"
#include "threads/stack_walk.h"

namespace weft {

void RootSources::add(RootSource& source) {
  MutexLock lock(mutex_);
  if (std::find(sources_.begin(), sources_.end(), &source) == sources_.end()) sources_.push_back(&source);
}

std::vector<RootSource*> RootSources::list() const {
  MutexLock lock(mutex_);
  return sources_;
}

Roots::Roots(const RootSources& sources) : sources_(sources.list()) {
  for_each_thread([&](Thread& thread) { threads_.push_back(&thread); });
}

void Roots::visit(size_t job, FunctionRef<void(Ref*)> visit) const {
  if (job < threads_.size()) return visit_thread_roots(*threads_[job], visit);
  sources_[job - threads_.size()]->visit_strong(visit);
}

void Roots::visit_code(size_t job, FunctionRef<void(Ref)> keep_alive) const {
  if (job < threads_.size()) visit_thread_code(*threads_[job], keep_alive);
}

void Roots::sweep_weak(FunctionRef<Ref(Ref)> locate, bool young_only) const {
  auto update = [&](Ref* slot) { return !*slot || (*slot = locate(*slot)); };
  for (RootSource* source : sources_) source->sweep_weak(update, young_only);
}

void Roots::unload_classes() const {
  if (list_loader_data([](LoaderData& data) { return !data.is_live(); }).empty()) return;
  UnloadingPace pace;
  for (RootSource* source : sources_) source->unload_classes(pace);
  LoaderData::free_unmarked();
}

std::vector<LoaderData*> list_loader_data(FunctionRef<bool(LoaderData&)> wanted) {
  std::vector<LoaderData*> list;
  LoaderData::for_each([&](LoaderData& data) {
    if (wanted(data)) list.push_back(&data);
  });
  return list;
}

}  // namespace weft
