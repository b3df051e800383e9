#include "objects/compiled_code.h"

#include <algorithm>
#include <atomic>

#include "objects/code_cache.h"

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

const std::byte* CompiledCode::null_check_failure(const std::byte* pc) const {
  auto check = std::ranges::lower_bound(null_checks, pc - entry, {}, &NullCheck::access_offset);
  return check != null_checks.end() && entry + check->access_offset == pc ? entry + check->failure_offset : nullptr;
}

}  // namespace weft
