// The two files through which the JDK's tools find a VM: its counters and its attach socket. They are in /tmp whatever
// java.io.tmpdir says, because the tools look only there. All of this may wait for the disk, so an attached thread
// calls it in a safe region, unless the process is ending.
#pragma once

#include <string>

#include "base/function_ref.h"

namespace weft {

inline constexpr const char* kToolFolder = "/tmp";

enum class ToolFile { kCounters, kSocket };

// Of this process.
std::string tool_file_path(ToolFile file);

// Runs `create`, and has the file removed at exit if that succeeds. False, with no call, once they have been removed,
// or if another user could meddle with the folder.
bool create_tool_file(ToolFile file, FunctionRef<bool(const char* path)> create);
void remove_tool_files();
// Async-signal-safe.
void remove_tool_files_after_crash();

// What this user's killed VMs have left. A socket is found through its counters, and `thorough` also searches for it.
void remove_files_of_dead_vms(bool thorough);

}  // namespace weft
