#include "objects/compiled_code.h"

#include "objects/code_cache.h"

namespace weft {

CompiledCode* CompiledCode::containing(const void* pc) { return find_code_owner(pc); }

void CompiledCode::destroy(CompiledCode* code) {
  free_code(code->blob);
  delete code;
}

void CompiledCode::clear_inline_caches() {
  // Relaxed: the end of the pause publishes it.
  for (Shared<uint64_t>& cache : inline_caches) cache.store_relaxed(0);
}

}  // namespace weft
