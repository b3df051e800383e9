#pragma once

#include <atomic>
#include <memory>
#include <string_view>
#include <vector>

#include "base/mutex.h"
#include "objects/class.h"

namespace weft {

// The classes that one loader has initiated, by name. Lookup takes no lock. Nothing is ever removed, because the
// loader keeps all of them loaded.
class Dictionary {
 public:
  Class* find(std::string_view name) const;
  // Publishes `klass`, whose name is not in use.
  void add(Class& klass);

  FrozenIndex frozen;  // Set before any other thread starts.

 private:
  // Open addressing, at most half full.
  using Table = std::vector<Shared<Class*>>;

  std::atomic<Table*> current_ = nullptr;
  Mutex mutex_;
  size_t size_ GUARDED_BY(mutex_) = 0;
  // Outgrown tables stay, as a reader may still be in one. Together they are smaller than the current one.
  std::vector<std::unique_ptr<Table>> tables_ GUARDED_BY(mutex_);
};

}  // namespace weft
