#pragma once

namespace weft {

// False if the kernel lacks it, or has forbidden it.
bool has_process_barrier();
// As if every running thread of the process executed a full fence now, so that their own code needs none.
void process_barrier();

}  // namespace weft
