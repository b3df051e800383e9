#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace weft::command {

// The exit status for bad input, or anything else that keeps a subcommand from doing its job.
constexpr int kUnusable = 2;

// Ends the command: main() prints the message and exits with kUnusable.
class Failure : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit Failure(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace weft::command
