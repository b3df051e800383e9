#include "runtime/loading/dictionary.h"

namespace weft {
namespace {

void insert_class(std::vector<Shared<Class*>>& table, Class& klass) {
  size_t slot = klass.name->hash;
  while (table[slot & (table.size() - 1)].load_relaxed()) ++slot;
  table[slot & (table.size() - 1)].store_release(&klass);
}

}  // namespace

Class* Dictionary::find(std::string_view name) const {
  uint32_t hash = hash_text(name);
  if (auto* klass = frozen.find<Class>(hash, [&](const Class& each) { return each.name->view() == name; }))
    return klass;
  // Both acquires pair with the releases of add(): they publish the table and the class.
  const Table* table = current_.load(std::memory_order_acquire);
  if (!table) return nullptr;
  for (size_t slot = hash;; ++slot) {
    Class* klass = (*table)[slot & (table->size() - 1)].load_acquire();
    if (!klass || (klass->name->hash == hash && klass->name->view() == name)) return klass;
  }
}

void Dictionary::add(Class& klass) {
  MutexLock lock(mutex_);
  ++size_;
  if (tables_.empty() || 2 * size_ > tables_.back()->size()) {
    auto grown = std::make_unique<Table>(tables_.empty() ? 16 : 2 * tables_.back()->size());
    if (!tables_.empty()) {
      for (const Shared<Class*>& entry : *tables_.back()) {
        if (Class* known = entry.load_relaxed()) insert_class(*grown, *known);
      }
    }
    current_.store(grown.get(), std::memory_order_release);
    tables_.push_back(std::move(grown));
  }
  insert_class(*tables_.back(), klass);
}

}  // namespace weft
