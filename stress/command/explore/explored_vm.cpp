#include "stress/command/explore/explored_vm.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/clock.h"
#include "base/text.h"
#include "stress/command/failure.h"
#include "stress/command/home.h"

namespace weft::command {
namespace {

constexpr off_t kLongestOutput = 128 << 10;
// Time-outs are summed from waits of at most this, so that time for which the command was stopped does not count.
constexpr int kMillisPerWait = 100;

}  // namespace

ExploredVm::ExploredVm(ExploredProgram& program, const std::vector<std::string>& options)
    : program_(program), is_busy_(!options.empty()) {
  int ends[2];
  int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  output_ = options.empty() ? fcntl(nothing, F_DUPFD_CLOEXEC, 0) : memfd_create("output", MFD_CLOEXEC);
  if (output_ < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw Failure("cannot connect to a VM: {}", std::strerror(errno));
  channel_ = ends[0];
  std::vector<std::string> command{java_launcher(), fmt::format("-XX:ExploreChannel={}", ends[1])};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), program.arguments.begin(), program.arguments.end());
  child_.emplace(command,
                 std::vector<Child::Redirection>{
                     {nothing, STDIN_FILENO}, {output_, STDOUT_FILENO}, {output_, STDERR_FILENO}, {ends[1], ends[1]}});
  close(ends[1]);
  close(nothing);
}

ExploredVm::~ExploredVm() {
  close(channel_);
  close(output_);
}

// If the VM has gone, the next read says so.
void ExploredVm::ask(const std::string& request) {
  run_ = {};
  waited_nanos_ = 0;
  is_busy_ = true;
  for (std::string_view rest = request; !rest.empty();) {
    ssize_t sent = TEMP_FAILURE_RETRY(send(channel_, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) break;
    rest.remove_prefix(sent);
  }
}

void ExploredVm::ask_for_seed(int64_t seed) {
  seed_ = seed;
  ask(fmt::format("seed\t{}\n", seed));
}

void ExploredVm::ask_for_schedule(const std::string& schedule) { ask(fmt::format("schedule\t{}\n", schedule)); }

void ExploredVm::conclude(int status) {
  is_busy_ = false;
  if (!run_.verdict.empty()) return;
  run_.verdict = has_ended() && status < 128 ? ExploredRun::kNotStarted : fmt::format("crash with status {}", status);
}

void ExploredVm::take_line(std::string_view line) {
  std::vector<std::string_view> fields = split_text(line, '\t');
  auto number = [&](size_t index) { return parse_number<uint64_t>(fields[index]).value_or(0); };
  if (fields[0] == "outside" && fields.size() == 2)
    program_.outside_input.emplace(fields[1].substr(0, fields[1].find(',')), fields[1]);
  else if (fields[0] == "result" && fields.size() == 7)
    run_ = {std::string(fields[1]), std::string(fields[6]), number(2), number(3), number(4), number(5)};
  else if (fields[0] == "end" && fields.size() == 2)
    conclude(static_cast<int>(number(1)));
  else
    throw Failure("a VM has sent a line that makes no sense: {}", line);
}

void ExploredVm::receive() {
  char buffer[1 << 16];
  ssize_t count = TEMP_FAILURE_RETRY(read(channel_, buffer, sizeof buffer));
  if (count <= 0) {
    int status = child_->wait();
    child_.reset();
    return conclude(status);
  }
  received_.append(buffer, count);
  for (size_t end; (end = received_.find('\n')) != std::string::npos; received_.erase(0, end + 1))
    take_line(std::string_view(received_).substr(0, end));
}

ExploredVm& ExploredVm::await_one_of(const std::vector<ExploredVm*>& busy, int64_t most_nanos) {
  std::vector<pollfd> channels(busy.size());
  for (size_t i = 0; i < busy.size(); ++i) channels[i] = {busy[i]->channel_, POLLIN, 0};
  for (;;) {
    int64_t start = monotonic_nanos();
    TEMP_FAILURE_RETRY(poll(channels.data(), channels.size(), kMillisPerWait));
    int64_t waited = std::min(monotonic_nanos() - start, kMillisPerWait * kNanosPerMilli);
    for (ExploredVm* vm : busy) vm->waited_nanos_ += waited;
    for (size_t i = 0; i < busy.size(); ++i) {
      ExploredVm& vm = *busy[i];
      if (channels[i].revents != 0) {
        vm.receive();
      } else if (vm.waited_nanos_ > std::min(vm.program_.timeout_nanos, most_nanos)) {
        vm.child_.reset();
        vm.run_ = {.verdict = ExploredRun::kTimedOut};
        vm.is_busy_ = false;
      }
      if (!vm.is_busy_) return vm;
    }
  }
}

ExploredVm& ExploredVm::await_any(std::span<const std::unique_ptr<ExploredVm>> vms) {
  std::vector<ExploredVm*> busy;
  for (const auto& vm : vms) {
    if (vm->is_busy_) busy.push_back(vm.get());
  }
  // The one that has waited longest comes first, so that none starves.
  std::ranges::sort(busy, {}, &ExploredVm::seed_);
  return await_one_of(busy);
}

const ExploredRun& ExploredVm::await(int64_t most_nanos) { return await_one_of({this}, most_nanos).run_; }

std::string ExploredVm::output() const {
  off_t size = lseek(output_, 0, SEEK_END), start = std::max<off_t>(0, size - kLongestOutput);
  std::string text(size - start, '\0');
  text.resize(std::max<ssize_t>(0, pread(output_, text.data(), text.size(), start)));
  if (!text.empty() && text.back() != '\n') text += '\n';
  return start == 0 ? text : "(earlier output is left out)" + text.substr(text.find('\n'));
}

}  // namespace weft::command
