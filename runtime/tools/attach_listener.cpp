#include "runtime/tools/attach_listener.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <utility>

#include "base/clock.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/mutex.h"
#include "base/text.h"
#include "base/units.h"
#include "runtime/support/modified_utf8.h"
#include "runtime/threading/java_thread.h"
#include "runtime/tools/attach_operations.h"
#include "runtime/tools/library_calls.h"
#include "runtime/tools/tool_files.h"

namespace weft {
namespace {

constexpr size_t kLargestAttachRequest = 64 * kKiB;
// For a whole request to arrive, and how long a tool waits for the socket.
constexpr int64_t kAttachPatienceNanos = 10 * kNanosPerSecond;

enum AttachStatus { kAttachSucceeded = 0, kAttachFailed = -1, kAttachWrongVersion = 101 };

// Taken only in a safe region.
constinit Mutex listener_mutex;
constinit Condition listener_changed;
constinit bool are_requests_allowed GUARDED_BY(listener_mutex) = false;
// The listener thread closes a socket that it has taken, once it has been shut down to make way for another.
constinit int newest_socket GUARDED_BY(listener_mutex) = -1;
constinit bool is_socket_taken GUARDED_BY(listener_mutex) = false;
constinit bool has_listener_thread GUARDED_BY(listener_mutex) = false;

bool is_trusted_user(uid_t user) { return user == geteuid() || user == 0; }

// It gets its name only when it is private and listening.
bool bind_privately(int listener, const char* path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "{}.tmp", path);
  unlink(address.sun_path);
  // Linux gives the file the mode of the socket.
  if (fchmod(listener, 0600) != 0 || bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
    return false;
  // The tools insist on the group too, which the folder may have set otherwise.
  const bool is_bound = chown(address.sun_path, geteuid(), getegid()) == 0 && listen(listener, SOMAXCONN) == 0 &&
                        rename(address.sun_path, path) == 0;
  if (!is_bound) unlink(address.sun_path);
  return is_bound;
}

void reply(int connection, AttachStatus status, std::string_view text) {
  const std::string message = fmt::format("{}\n{}", static_cast<int>(status), to_standard_utf8(text));
  // The program may have given SIGPIPE its default action back.
  for (std::string_view rest = message; !rest.empty();) {
    const ssize_t sent = send(connection, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

// Five texts, each ended by a zero: the version, the operation and its arguments.
std::optional<AttachRequest> read_request(int connection) {
  const int64_t deadline = monotonic_nanos() + kAttachPatienceNanos;
  std::string bytes;
  for (ptrdiff_t texts = 0; texts < 5;) {
    const int64_t millis_left = (deadline - monotonic_nanos()) / kNanosPerMilli;
    pollfd readable{.fd = connection, .events = POLLIN};
    char chunk[4 * kKiB];
    if (millis_left <= 0) return std::nullopt;
    if (poll(&readable, 1, static_cast<int>(millis_left)) <= 0) continue;
    const ssize_t count = read(connection, chunk, sizeof chunk);
    if (count <= 0) return std::nullopt;
    bytes.append(chunk, count);
    texts += std::count(chunk, chunk + count, '\0');
    if (texts > 0 && !bytes.starts_with(std::string_view("1\0", 2))) {
      reply(connection, kAttachWrongVersion, "");
      return std::nullopt;
    }
    if (bytes.size() > kLargestAttachRequest) {
      reply(connection, kAttachFailed, fmt::format("A request may have at most {} bytes", kLargestAttachRequest));
      return std::nullopt;
    }
  }
  const std::vector<std::string_view> texts = split_text(bytes, '\0');
  return AttachRequest{std::string(texts[1]), {std::string(texts[2]), std::string(texts[3]), std::string(texts[4])}};
}

bool has_trusted_peer(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && is_trusted_user(peer.uid);
}

int take_newest_socket() {
  MutexLock lock(listener_mutex);
  while (!are_requests_allowed || is_socket_taken) listener_changed.wait(listener_mutex);
  is_socket_taken = true;
  return newest_socket;
}

struct AttachConnection {
  int socket;
  AttachRequest request;
};

AttachConnection await_request(int& listener) {
  while (true) {
    if (listener < 0) listener = take_newest_socket();
    const int connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    if (connection >= 0) {
      std::optional<AttachRequest> request = has_trusted_peer(connection) ? read_request(connection) : std::nullopt;
      if (request) return {connection, std::move(*request)};
      close(connection);
    } else if (errno == EINVAL) {
      close(std::exchange(listener, -1));
    } else if (errno != EINTR) {
      // Out of descriptors or memory, and the tool is still waiting.
      poll(nullptr, 0, 100);
    }
  }
}

void serve_tools(Thread& self) {
  for (int listener = -1;;) {
    AttachConnection connection{};
    {
      SafeRegion safe(self);
      connection = await_request(listener);
    }
    Result<std::string> result = perform_attach_request(self, connection.request);
    const std::string text = result.ok() ? result.value() : take_exception_text(self) + "\n";
    SafeRegion safe(self);
    reply(connection.socket, result.ok() ? kAttachSucceeded : kAttachFailed, text);
    close(connection.socket);
  }
}

// Also in place of one whose file has been removed, as cleaners of /tmp do. In a safe region.
void open_attach_socket() {
  remove_files_of_dead_vms(true);
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listener < 0 ||
      !create_tool_file(ToolFile::kSocket, [&](const char* path) { return bind_privately(listener, path); })) {
    log_warning(fmt::format("Tools cannot attach, as {} could not be made: {}", tool_file_path(ToolFile::kSocket),
                            strerrordesc_np(errno)));
    if (listener >= 0) close(listener);
    return;
  }
  MutexLock lock(listener_mutex);
  if (newest_socket >= 0) is_socket_taken ? shutdown(newest_socket, SHUT_RDWR) : close(newest_socket);
  newest_socket = listener;
  is_socket_taken = false;
  listener_changed.notify_all();
  if (!has_listener_thread) has_listener_thread = start_vm_thread("Attach Listener", true, serve_tools);
}

bool is_listening() {
  MutexLock lock(listener_mutex);
  return has_listener_thread && access(tool_file_path(ToolFile::kSocket).c_str(), F_OK) == 0;
}

// Nothing if no tool has made the file.
std::optional<int64_t> age_of_attach_trigger() {
  for (const char* folder : {".", kToolFolder}) {
    struct stat status{};
    if (lstat(fmt::format("{}/.attach_pid{}", folder, getpid()).c_str(), &status) == 0 &&
        is_trusted_user(status.st_uid))
      return epoch_nanos() - status.st_mtime * kNanosPerSecond;
  }
  return std::nullopt;
}

}  // namespace

bool answer_attach_signal(Thread& self) {
  if (flags.DisableAttachMechanism) return false;
  SafeRegion safe(self);
  const std::optional<int64_t> age = age_of_attach_trigger();
  if (!age) return false;
  // Two tools may ask at once. An older file has been left by one that was killed.
  if (is_listening()) return *age < kAttachPatienceNanos;
  open_attach_socket();
  return true;
}

void allow_attach_requests(Thread& self) {
  SafeRegion safe(self);
  if ((flags.ReduceSignalUsage || flags.StartAttachListener) && !flags.DisableAttachMechanism) open_attach_socket();
  MutexLock lock(listener_mutex);
  are_requests_allowed = true;
  listener_changed.notify_all();
}

}  // namespace weft
