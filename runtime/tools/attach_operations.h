#pragma once

#include <array>
#include <string>

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// What a tool asks in version 1 of the attach protocol. An argument that it leaves out is empty.
struct AttachRequest {
  std::string operation;
  std::array<std::string, 3> arguments;
};

// Returns the text of the reply. A safepoint.
Result<std::string> perform_attach_request(Thread& self, const AttachRequest& request);

}  // namespace weft
