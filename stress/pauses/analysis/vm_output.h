// Readers of what a VM says about its pauses, a line at a time. They skip lines that they do not know.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "stress/pauses/analysis/run_record.h"

namespace weft::pauses {

class VmOutput {
 public:
  virtual ~VmOutput() = default;
  // What makes the VM write to that file.
  virtual std::string option(std::string_view path) const = 0;
  virtual void read_line(std::string_view line, RunRecord& record) = 0;
};

std::unique_ptr<VmOutput> make_weft_recording();
// It has no handshakes, late threads or regions.
std::unique_ptr<VmOutput> make_hotspot_log();

}  // namespace weft::pauses
