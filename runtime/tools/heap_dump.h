// HPROF files. The functions that take the thread are safepoints. They work in a full heap.
#pragma once

#include <string>
#include <string_view>

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

struct HeapDumpRequest {
  std::string path;
  bool collects_first = false;
  bool overwrites = false;
  int gzip_level = 0;  // Up to 9.
};

// The world is stopped while it writes. Only the user can read the file. Returns the lines to show, or throws
// IOException and leaves no file.
Result<std::string> dump_heap(Thread& self, const HeapDumpRequest& request);

// -XX:+HeapDumpOnOutOfMemoryError. Only the first error is dumped, and any other waits for that.
void dump_heap_if_asked(Thread& self, std::string_view error_message);

// 0 for an empty text. Throws IllegalArgumentException.
Result<int> parse_gzip_level(Thread& self, std::string_view text);
// Puts the process's id for each %p.
std::string expand_file_name(std::string_view pattern);

}  // namespace weft
