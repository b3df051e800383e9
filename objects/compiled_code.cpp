#include "objects/compiled_code.h"

#include "objects/class.h"
#include "objects/code_cache.h"
#include "objects/loader_data.h"

namespace weft {
namespace {

// Relaxed: the code cache's lock, and then the entry of any new code, publish it.
constinit std::atomic<uint64_t> destroyed_code_count = 0;

}  // namespace

CompiledCode* CompiledCode::containing(const void* pc) { return find_code_owner(pc); }

uint64_t CompiledCode::destructions() { return destroyed_code_count.load(std::memory_order_relaxed); }

void CompiledCode::destroy(CompiledCode* code) {
  destroyed_code_count.fetch_add(1, std::memory_order_relaxed);
  free_code(code->blob);
  delete code;
}

// Relaxed: only a class that has instances is ever entered, and a handshake or a pause ends before any is freed.
void CompiledCode::forget_dead_classes() {
  for (Shared<uint64_t>& cache : inline_caches) {
    const auto* klass = reinterpret_cast<const Class*>(cache.load_relaxed() & kClassMask);
    if (klass && !klass->loader_data->is_live()) cache.store_relaxed(0);
  }
}

}  // namespace weft
