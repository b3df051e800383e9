#include "runtime/compilation/compilation_log.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/flags.h"
#include "base/log.h"
#include "runtime/compilation/installed_code.h"

namespace weft {
namespace {

const int64_t kCompilationLogStart = monotonic_nanos();

void log_code_event(const CompiledCode& code, std::string_view event) {
  const CompilationRecord& record = *code.record;
  log_compiler_text(fmt::format(
      "{:7} {:5} {} {}  {}{} ({} bytes)   {}\n", (monotonic_nanos() - kCompilationLogStart) / kNanosPerMilli,
      record.number, record.osr_bci ? '%' : ' ', record.pipeline == jit::Pipeline::kQuick ? 1 : 4,
      qualified_name(*code.method), record.osr_bci ? fmt::format(" @ {}", *record.osr_bci) : "",
      code.method->code.size(), event));
}

}  // namespace

std::string qualified_name(const Method& method) {
  return fmt::format("{}::{}", method.holder->external_name(), method.name->view());
}

void log_compiler_text(std::string_view text) { write_fully(STDOUT_FILENO, text); }

void log_compilation(const CompiledCode& code, uint32_t nodes, int64_t cpu_nanos) {
  log_code_event(code, fmt::format("nodes={} size={} us={}", nodes, code.blob.size(), cpu_nanos / 1000));
}

void log_retirement(const CompiledCode& code, std::string_view why) {
  if (flags.PrintCompilation) log_code_event(code, fmt::format("made not entrant: {}", why));
}

}  // namespace weft
