#include "base/check.h"

#include <fmt/core.h>

#include <cstdlib>

namespace weft {

void fatal(std::string_view message, const char* file, int line) {
  fmt::print(stderr, "Weft internal error at {}:{}: {}\n", file, line, message);
  std::abort();  // The crash handler adds the thread, its frames and the flags.
}

}  // namespace weft
