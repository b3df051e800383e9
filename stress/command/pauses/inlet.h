#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "stress/pauses/delay_sample.h"

namespace weft::command {

// A pipe that a child opens by name, so that it inherits nothing and no file is left behind.
class Inlet {
 public:
  Inlet();
  ~Inlet();
  Inlet(const Inlet&) = delete;

  std::string path() const;

  // Reads what has been written so far, without waiting.
  void fill();
  // Each of these consumes the whole items that fill() has read.
  void take_lines(FunctionRef<void(std::string_view)> visit);
  void take_samples(FunctionRef<void(pauses::DelaySample)> visit);

 private:
  int file_;
  std::string unread_;
};

// The name under which a child can open a file that this process has open.
std::string path_for_child(int file);

}  // namespace weft::command
