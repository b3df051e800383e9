// jcmd has one operation for all its commands. jstack, jmap, jinfo and the attach API have older ones of their own.
#include "runtime/tools/attach_operations.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/log.h"
#include "runtime/management/options.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/modified_utf8.h"
#include "runtime/threading/thread_dump.h"
#include "runtime/tools/command.h"
#include "runtime/tools/heap_dump.h"
#include "runtime/tools/heap_reports.h"
#include "runtime/tools/library_calls.h"

namespace weft {
namespace {

// Returns 0 or errno.
int save_text(Thread& self, const std::string& path, std::string_view text) {
  SafeRegion safe(self);
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0) return errno;
  const int error = write_fully(file, to_standard_utf8(text)) ? 0 : errno;
  close(file);
  return error;
}

Result<std::string> inspect_heap_operation(Thread& self, std::string_view scope, const std::string& path) {
  std::string histogram = format_class_histogram(self, scope != "-all");
  if (path.empty()) return histogram;
  if (const int error = save_text(self, path, histogram))
    return throw_new(self, "java/io/IOException", "Unable to write {}: {}", path, strerrordesc_np(error));
  return fmt::format("Heap inspection file created: {}\n", path);
}

Result<std::string> dump_heap_operation(Thread& self, const std::string& path, std::string_view scope,
                                        std::string_view level) {
  return dump_heap(self, {path, scope != "-all", false, TRY(parse_gzip_level(self, level))});
}

Result<std::string> print_flag_operation(Thread& self, std::string_view name) {
  return describe_option(TRY(find_option(self, name))) + "\n";
}

}  // namespace

Result<std::string> perform_attach_request(Thread& self, const AttachRequest& request) {
  const std::string& name = request.operation;
  const auto& [first, second, third] = request.arguments;
  if (name == "jcmd") return run_command(self, first, Command::kAttachedTools);
  if (name == "threaddump") return format_thread_dump(self, (first + second + third).find("-l") != std::string::npos);
  if (name == "inspectheap") return inspect_heap_operation(self, first, second);
  if (name == "dumpheap") return dump_heap_operation(self, first, second, third);
  if (name == "properties") return format_system_properties(self);
  if (name == "agentProperties") return format_agent_properties(self);
  if (name == "printflag") return print_flag_operation(self, first);
  // Every tool begins with this, so it must not need the heap.
  if (name == "getversion") return std::string("1");
  if (name == "setflag") {
    TRY(set_option(self, first, second));
  } else if (name == "datadump") {
    print_thread_dump(self);
  } else if (name == "load") {
    return throw_message(self, kUnsupportedOperationException,
                         "Weft cannot load an agent while it runs; use -javaagent");
  } else {
    return throw_new(self, kIllegalArgumentException, "Unknown operation {}", name);
  }
  return std::string();
}

}  // namespace weft
