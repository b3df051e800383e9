#include "stress/command/pauses/inlet.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/units.h"
#include "stress/command/failure.h"

namespace weft::command {
namespace {

// The most that a user may ask for by default. It holds 65 ms of a million requests a second.
constexpr int kInletCapacity = kMiB;
constexpr size_t kLongestInletLine = 64 * kKiB;

}  // namespace

std::string path_for_child(int file) { return fmt::format("/proc/{}/fd/{}", getpid(), file); }

Inlet::Inlet() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) throw Failure("cannot make a pipe: {}", std::strerror(errno));
  file_ = ends[0];
  fcntl(file_, F_SETPIPE_SZ, kInletCapacity);
  close(ends[1]);
}

Inlet::~Inlet() { close(file_); }

std::string Inlet::path() const { return path_for_child(file_); }

void Inlet::fill() {
  int waiting = 0;
  if (ioctl(file_, FIONREAD, &waiting) != 0 || waiting == 0) return;
  const size_t had = unread_.size();
  unread_.resize(had + waiting);
  unread_.resize(had + std::max<ssize_t>(0, read(file_, unread_.data() + had, waiting)));
}

void Inlet::take_lines(FunctionRef<void(std::string_view)> visit) {
  size_t start = 0;
  for (size_t end = 0; (end = unread_.find('\n', start)) != std::string::npos; start = end + 1)
    visit(std::string_view(unread_).substr(start, end - start));
  unread_.erase(0, start);
  // A line says what it is at its start and how long it took at its end.
  if (unread_.size() > kLongestInletLine) unread_.erase(kKiB, unread_.size() - 2 * kKiB);
}

void Inlet::take_samples(FunctionRef<void(pauses::DelaySample)> visit) {
  size_t start = 0;
  for (pauses::DelaySample sample{}; start + sizeof sample <= unread_.size(); start += sizeof sample) {
    std::memcpy(&sample, unread_.data() + start, sizeof sample);
    visit(sample);
  }
  unread_.erase(0, start);
}

}  // namespace weft::command
