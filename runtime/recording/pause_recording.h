// -XX:RecordPauses=FILE: the lines that `weft pauses` reads, which docs/pauses.md lists.
#pragma once

#include <string>

namespace weft {

// While the VM starts, before any thread attaches. False, with the reason in `error`, if it cannot record.
bool start_pause_recording(const char* path, std::string& error);

}  // namespace weft
