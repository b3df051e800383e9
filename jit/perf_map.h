#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace weft::jit {

// Under -XX:+DumpPerfMap, tells Linux's perf what `code` is called. Thread-safe.
void add_to_perf_map(std::span<const std::byte> code, std::string_view name);

}  // namespace weft::jit
