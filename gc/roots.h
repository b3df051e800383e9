#pragma once

#include <vector>

#include "base/mutex.h"
#include "gc/heap.h"

namespace weft {

class RootSources {
 public:
  void add(RootSource& source);
  std::vector<RootSource*> list() const;

 private:
  mutable Mutex mutex_;
  std::vector<RootSource*> sources_ GUARDED_BY(mutex_);
};

// The roots of one pause, other than those of LoaderData, as jobs for workers.
class Roots {
 public:
  explicit Roots(const RootSources& sources);

  size_t job_count() const { return threads_.size() + sources_.size(); }
  // Null if the job is not a thread's.
  Thread* thread_of(size_t job) const { return job < threads_.size() ? threads_[job] : nullptr; }

  std::span<RootSource* const> sources() const { return sources_; }
  void visit(size_t job, FunctionRef<void(Ref*)> visit) const;
  // What running code keeps alive. This reads the roots of LoaderData, so nobody may be updating those.
  void visit_code(size_t job, FunctionRef<void(Ref)> keep_alive) const;

  // `locate` gives an object's present address, or null if it has died.
  void sweep_weak(FunctionRef<Ref(Ref)> locate, bool young_only) const;
  // Frees every LoaderData that is not live.
  void unload_classes() const;

 private:
  std::vector<Thread*> threads_;
  std::vector<RootSource*> sources_;
};

std::vector<LoaderData*> list_loader_data(FunctionRef<bool(LoaderData&)> wanted);

}  // namespace weft
