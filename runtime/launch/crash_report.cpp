// The process is in an unknown state, so each part of the report runs under a guard: if it faults too, the rest is
// still printed. An alarm ends a report that hangs on a lock which the faulting thread held.
#include "runtime/launch/crash_report.h"

#include <backtrace.h>
#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "base/flag_table.h"
#include "base/log.h"
#include "base/virtual_memory.h"
#include "objects/class.h"
#include "objects/compiled_code.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/failure_actions.h"
#include "runtime/launch/system_properties.h"
#include "runtime/natives/unsafe_faults.h"
#include "runtime/support/strings.h"
#include "runtime/threading/thread_object.h"
#include "runtime/tools/heap_dump.h"
#include "runtime/tools/tool_files.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr int kCrashFrameLimit = 64;
constexpr unsigned kCrashReportSeconds = 30;

// Relaxed: it only elects the thread that reports.
std::atomic<pid_t> crash_reporter = 0;
sigjmp_buf crash_guard;
struct sigaction earlier_crash_handlers[NSIG];
const char* crash_file_name = nullptr;  // -XX:ErrorFile, expanded while allocating is still safe.
int crash_file = -1;

// Formats on the stack, as the native heap may be what is broken.
template <typename... Values>
void crash_line(fmt::format_string<Values...> format, Values&&... values) {
  char line[512];
  const size_t length =
      std::min(fmt::format_to_n(line, sizeof line - 1, format, std::forward<Values>(values)...).size, sizeof line - 1);
  line[length] = '\n';
  write_fully(flags.ErrorFileToStdout ? STDOUT_FILENO : STDERR_FILENO, {line, length + 1});
  if (crash_file >= 0) write_fully(crash_file, {line, length + 1});
}

// The report lists the options, which may hold secrets.
void open_crash_file() {
  crash_file = open(crash_file_name, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (crash_file < 0) crash_line("# Cannot write {}: {}", crash_file_name, strerrordesc_np(errno));
}

void crash_section(std::string_view title, FunctionRef<void()> print) {
  crash_line("\n{}:", title);
  if (sigsetjmp(crash_guard, 1) == 0) {
    print();
  } else {
    crash_line("  (no more could be read)");
  }
}

class NativeFramePrinter {
 public:
  explicit NativeFramePrinter(uintptr_t faulting_pc) : faulting_pc_(faulting_pc) {}

  void print() {
    state_ = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
    if (state_) backtrace_simple(state_, 0, on_frame, ignore_error, this);
  }

 private:
  static void ignore_error(void*, const char*, int) {}

  static int on_frame(void* data, uintptr_t pc) {
    auto& self = *static_cast<NativeFramePrinter*>(data);
    // The frames before that are the handler's own.
    if (self.count_ == 0 && pc != self.faulting_pc_) return 0;
    if (pc == UINTPTR_MAX) return 1;
    self.symbol_ = nullptr;
    backtrace_syminfo(self.state_, pc, on_symbol, ignore_error, data);
    backtrace_pcinfo(self.state_, pc, on_position, ignore_error, data);
    return ++self.count_ >= kCrashFrameLimit;
  }

  static void on_symbol(void* data, uintptr_t, const char* symbol, uintptr_t, uintptr_t) {
    static_cast<NativeFramePrinter*>(data)->symbol_ = symbol;
  }

  // Called for each function inlined at `pc`, innermost first.
  static int on_position(void* data, uintptr_t pc, const char* file, int line, const char* function) {
    if (!function) function = static_cast<NativeFramePrinter*>(data)->symbol_;
    char* demangled = function ? abi::__cxa_demangle(function, nullptr, nullptr, nullptr) : nullptr;
    const std::string_view name = demangled ? demangled : function ? function : "?";
    Dl_info library{};
    if (file) {
      crash_line("  {:#014x} {:.200} at {}:{}", pc, name, basename(file), line);
    } else if (dladdr(reinterpret_cast<void*>(pc), &library)) {
      crash_line("  {:#014x} {:.200} in {}+{:#x}", pc, name, basename(library.dli_fname),
                 pc - reinterpret_cast<uintptr_t>(library.dli_fbase));
    } else {
      crash_line("  {:#014x} in generated code", pc);
    }
    std::free(demangled);
    return 0;
  }

  uintptr_t faulting_pc_;
  backtrace_state* state_ = nullptr;
  const char* symbol_ = nullptr;
  int count_ = 0;
};

void print_crash_thread() {
  char native_name[16] = "";
  prctl(PR_GET_NAME, native_name);
  crash_line("  native thread \"{}\"", native_name);
  const Thread* thread = Thread::current();
  if (!thread || !thread->current_object) return;
  crash_line("  Java thread \"{}\"", to_utf8(ThreadObject(thread->current_object).name()));
}

// Thread::last_frame is stale while Java code runs, so the newest frame then has to come from the registers.
void recover_newest_frame(Thread& thread, const mcontext_t& machine) {
  const auto slot_in = [&](int reg) { return reinterpret_cast<Slot*>(machine.gregs[reg]); };
  if (const CompiledCode* code = CompiledCode::containing(slot_in(REG_RIP))) {
    crash_line("  {}.{}{} compiled, at offset {}", code->method->holder->name->view(), code->method->name->view(),
               code->method->descriptor->view(), reinterpret_cast<std::byte*>(slot_in(REG_RIP)) - code->entry);
    thread.last_frame = FrameLink(slot_in(REG_RSP) + code->frame_slots);
    return;
  }
  // The registers of the interpreter's handlers; see runtime/interpreter/dispatch.h.
  if (slot_in(REG_RDI) < thread.stack_end || slot_in(REG_RDI) >= thread.stack_base) return;
  auto* frame = reinterpret_cast<InterpretedFrame*>(slot_in(REG_RDI));
  const bool is_metadata = frame->method && reinterpret_cast<uintptr_t>(frame->method) < kLowAddressLimit;
  if (!is_metadata || frame->locals() != slot_in(REG_R14)) return;
  const auto* pc = reinterpret_cast<const uint8_t*>(slot_in(REG_R12));
  const uint8_t* code = frame->method->quick_code.load_relaxed();
  if (pc >= code && pc < code + frame->method->code.size()) frame->pc = pc;
  thread.last_frame = FrameLink(frame);
}

void print_crash_java_frames(const mcontext_t& machine) {
  Thread* thread = Thread::current();
  if (!thread) return crash_line("  (not a Java thread)");
  recover_newest_frame(*thread, machine);
  int count = 0;
  walk_activations(*thread, [&](Method& method, uint32_t bci) {
    crash_line("  {}.{}{} bci {} line {}", method.holder->name->view(), method.name->view(), method.descriptor->view(),
               bci, method.line_at(bci));
    return ++count < kCrashFrameLimit;
  });
}

void print_crash_registers(const mcontext_t& machine) {
  constexpr std::string_view kNames[] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                         "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
  const auto value = [&](size_t i) { return static_cast<uint64_t>(machine.gregs[REG_R8 + i]); };
  for (size_t i = 0; i < std::size(kNames); i += 4) {
    crash_line("  {:3} {:016x}  {:3} {:016x}  {:3} {:016x}  {:3} {:016x}", kNames[i], value(i), kNames[i + 1],
               value(i + 1), kNames[i + 2], value(i + 2), kNames[i + 3], value(i + 3));
  }
}

void print_crash_flags() {
  crash_line("  {}", describe_vm());
  for (const std::string& option : arguments().vm_options) crash_line("  option {}", option);
  crash_line("  in effect: {}", describe_changed_flags(flags));
}

bool recover_from_null_check(const siginfo_t& info, mcontext_t& machine) {
  if (info.si_code <= 0 || reinterpret_cast<uintptr_t>(info.si_addr) >= CompiledCode::kNullPageBytes) return false;
  const auto* pc = reinterpret_cast<const std::byte*>(machine.gregs[REG_RIP]);
  const CompiledCode* code = CompiledCode::containing(pc);
  const std::byte* failure = code ? code->null_check_failure(pc) : nullptr;
  if (failure) machine.gregs[REG_RIP] = reinterpret_cast<greg_t>(failure);
  return failure;
}

// A signal outside Java code and the VM is for whoever handled it before the VM came, if anybody did.
bool pass_to_earlier_handler(int number, siginfo_t* info, void* context) {
  const struct sigaction& earlier = earlier_crash_handlers[number];
  const Thread* self = Thread::current();
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN || (self && self->is_running())) return false;
  (earlier.sa_flags & SA_SIGINFO) ? earlier.sa_sigaction(number, info, context) : earlier.sa_handler(number);
  return true;
}

void report_crash(int number, siginfo_t* info, void* context) {
  if (number == SIGSEGV && recover_from_null_check(*info, static_cast<ucontext_t*>(context)->uc_mcontext)) return;
  if (number == SIGBUS && info->si_code > 0 && recover_from_unsafe_fault(*static_cast<ucontext_t*>(context))) return;
  if (pass_to_earlier_handler(number, info, context)) return;
  pid_t reporter = 0;
  if (!crash_reporter.compare_exchange_strong(reporter, gettid(), std::memory_order_relaxed)) {
    if (reporter == gettid()) siglongjmp(crash_guard, 1);
    while (true) pause();
  }
  signal(SIGALRM, SIG_DFL);
  alarm(kCrashReportSeconds);
  remove_tool_files_after_crash();
  if (crash_file_name) open_crash_file();

  const mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  const auto pc = static_cast<uintptr_t>(machine.gregs[REG_RIP]);
  crash_line("#\n# A fatal error has been detected by the Java Runtime Environment:\n#");
  crash_line("#  SIG{} ({:#x}) at pc={:#x}, pid={}, tid={}", sigabbrev_np(number), number, pc, getpid(), gettid());
  if (info->si_code > 0) crash_line("#  Faulting address: {}", info->si_addr);
  if (crash_file >= 0) crash_line("#  This report is saved as {}", crash_file_name);
  crash_line("#");
  crash_section("Current thread", [] { print_crash_thread(); });
  crash_section("Native frames", [&] { NativeFramePrinter(pc).print(); });
  crash_section("Java frames", [&] { print_crash_java_frames(machine); });
  crash_section("Registers", [&] { print_crash_registers(machine); });
  crash_section("Flags", &print_crash_flags);
  alarm(0);
  if (sigsetjmp(crash_guard, 1) == 0) run_failure_commands("OnError", flags.OnError);
  if (arguments().abort_hook && sigsetjmp(crash_guard, 1) == 0) arguments().abort_hook();
  if (!flags.CreateCoredumpOnCrash) _exit(1);
  signal(SIGABRT, SIG_DFL);
  std::abort();
}

}  // namespace

void install_crash_handlers() {
  if (flags.ErrorFile) crash_file_name = strdup(expand_file_name(flags.ErrorFile).c_str());
  struct sigaction action{};
  action.sa_sigaction = report_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(number, &action, &earlier_crash_handlers[number]);
}

}  // namespace weft
