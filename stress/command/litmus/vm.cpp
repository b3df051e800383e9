#include "stress/command/litmus/vm.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "stress/command/failure.h"
#include "stress/command/home.h"

namespace weft::command::litmus {
namespace {

constexpr double kStartSeconds = 60;
constexpr int kTickMillis = 100;
constexpr size_t kKeptOutput = 16 << 10;
// In an ASCII locale, Java cannot name a file that has an accent.
constexpr char kUnicodeLocale[] = "LC_ALL=C.UTF-8";

std::vector<std::string> vm_command(const std::vector<std::string>& options) {
  std::vector<std::string> command = {java_launcher(), "--sun-misc-unsafe-memory-access=allow",
                                      "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
                                      "--add-exports=java.base/jdk.internal.vm.annotation=ALL-UNNAMED"};
  command.insert(command.end(), options.begin(), options.end());
  const std::string class_path = bundled_jar("litmus").string() + ":" + bundled_jar("litmus-results").string();
  command.insert(command.end(), {"-cp", class_path, "weft.litmus.Main"});
  return command;
}

void put_number(std::string& bytes, size_t number) {
  const uint32_t word = htonl(number);
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

std::optional<uint32_t> take_number(std::string_view& bytes) {
  uint32_t word = 0;
  if (bytes.size() < sizeof word) return std::nullopt;
  std::memcpy(&word, bytes.data(), sizeof word);
  bytes.remove_prefix(sizeof word);
  return ntohl(word);
}

// Appends what has arrived, as far as `bytes` stays within `limit`. False at the end of the stream.
bool receive_available(int socket, std::string& bytes, size_t limit) {
  char buffer[256 << 10];  // More than a socket holds.
  const ssize_t count = recv(socket, buffer, sizeof buffer, MSG_DONTWAIT);
  if (count > 0) bytes.append(buffer, std::min<size_t>(count, limit - bytes.size()));
  return count > 0 || (count < 0 && errno == EAGAIN);
}

}  // namespace

Vm::Connection::Connection() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw Failure("cannot make a socket: {}", std::strerror(errno));
  }
  ours = ends[0];
  theirs = ends[1];
}

Vm::Connection::~Connection() {
  close(ours);
  close_theirs();
}

void Vm::Connection::close_theirs() {
  if (theirs >= 0) close(std::exchange(theirs, -1));
}

Vm::Vm(const std::vector<std::string>& options)
    : child_(vm_command(options),
             {{channel_.theirs, STDIN_FILENO}, {output_.theirs, STDOUT_FILENO}, {output_.theirs, STDERR_FILENO}},
             {kUnicodeLocale}) {
  channel_.close_theirs();
  output_.close_theirs();
  const Answer start = await_ready(kStartSeconds);
  if (!start.breakdown.empty()) throw Failure("at its start, {}\n{}", start.breakdown, start.output);
}

Vm::Answer Vm::ask(const Message& request, double seconds) {
  std::string bytes;
  put_number(bytes, request.size());
  for (const std::string& field : request) {
    put_number(bytes, field.size());
    bytes += field;
  }
  for (std::string_view left = bytes; !left.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(channel_.ours, left.data(), left.size(), MSG_NOSIGNAL));
    if (sent < 0) break;  // The VM is gone, as waiting for it will tell.
    left.remove_prefix(sent);
  }
  return await_ready(seconds);
}

Vm::Answer Vm::await_ready(double seconds) {
  Answer answer;
  pollfd sockets[] = {{channel_.ours, POLLIN, 0}, {output_.ours, POLLIN, 0}};
  for (std::chrono::duration<double> waited{}; waited.count() < seconds;) {
    const auto before = std::chrono::steady_clock::now();
    poll(sockets, std::size(sockets), kTickMillis);
    const bool is_open = receive_available(channel_.ours, received_, SIZE_MAX);
    if (!receive_available(output_.ours, answer.output, kKeptOutput)) sockets[1].fd = -1;
    while (std::optional<Message> message = take_message()) {
      if (message->at(0) == "ready") return answer;
      answer.messages.push_back(std::move(*message));
    }
    if (!is_open) {
      answer.breakdown = fmt::format("the VM ended with status {}", child_.wait());
      return answer;
    }
    // A longer step means that the whole job was suspended.
    waited += std::min<std::chrono::nanoseconds>(std::chrono::steady_clock::now() - before,
                                                 std::chrono::milliseconds(2 * kTickMillis));
  }
  answer.breakdown = fmt::format("the test hung: the VM did not answer within {:g} s", seconds);
  return answer;
}

std::optional<Message> Vm::take_message() {
  std::string_view bytes = received_;
  const std::optional<uint32_t> count = take_number(bytes);
  if (!count) return std::nullopt;
  Message message;
  while (message.size() < *count) {
    const std::optional<uint32_t> length = take_number(bytes);
    if (!length || *length > bytes.size()) return std::nullopt;
    message.emplace_back(bytes.substr(0, *length));
    bytes.remove_prefix(*length);
  }
  received_.erase(0, received_.size() - bytes.size());
  return message;
}

}  // namespace weft::command::litmus
