// The parts of the tools' work that the class library does. Each is a safepoint.
#pragma once

#include <string>
#include <string_view>

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// In the format of Properties.store.
Result<std::string> format_system_properties(Thread& self);
Result<std::string> format_agent_properties(Thread& self);

// Platform and virtual threads, without a global pause. Returns the message for the user.
Result<std::string> dump_threads_to_file(Thread& self, std::string_view path, bool overwrites, bool as_json);
Result<std::string> describe_virtual_thread_scheduler(Thread& self);
Result<> run_finalization(Thread& self);

// The JMX agent. Any option -Dcom.sun.management.* asks for it. `settings` are name=value, with commas between them.
Result<> start_agent_if_asked(Thread& self);
Result<> start_local_agent(Thread& self);
Result<> start_remote_agent(Thread& self, std::string_view settings);
Result<> stop_remote_agent(Thread& self);
Result<std::string> describe_agent(Thread& self);

// Takes the pending exception.
std::string take_exception_text(Thread& self);

}  // namespace weft
