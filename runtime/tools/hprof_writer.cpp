#include "runtime/tools/hprof_writer.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/clock.h"
#include "base/units.h"

namespace weft {
namespace {

constexpr size_t kHprofBufferSize = kMiB;

}  // namespace

// zlib's mode T writes the bytes as they are.
HprofWriter::HprofWriter(int file, int gzip_level)
    : file_(gzdopen(file, gzip_level == 0 ? "wT" : fmt::format("w{}", gzip_level).c_str())) {
  if (!file_) {
    note_failure();
    close(file);
  }
  put_bytes("JAVA PROFILE 1.0.2");
  put_number(0, 1);
  put_u4(kIdBytes);
  put_number(epoch_nanos() / kNanosPerMilli, 8);
}

void HprofWriter::begin(HprofRecord tag, size_t size) {
  end_segment();
  put_number(static_cast<uint8_t>(tag), 1);
  put_u4(0);  // Microseconds since the time in the header.
  put_u4(size);
}

void HprofWriter::begin(HprofEntry tag, size_t size) {
  if (size >= kHprofBufferSize) {
    begin(HprofRecord::kSegment, 1 + size);
  } else if (segment_start_ == 0 || buffer_.size() + size >= kHprofBufferSize) {
    end_segment();
    flush();
    begin(HprofRecord::kSegment, 0);
    segment_start_ = buffer_.size();
  }
  put_number(static_cast<uint8_t>(tag), 1);
}

void HprofWriter::put_number(uint64_t value, size_t size) {
  const uint64_t swapped = __builtin_bswap64(value);
  put_bytes({reinterpret_cast<const char*>(&swapped) + sizeof swapped - size, size});
}

void HprofWriter::put_bytes(std::string_view bytes) {
  buffer_.append(bytes);
  if (segment_start_ == 0 && buffer_.size() >= kHprofBufferSize) flush();
}

void HprofWriter::end_segment() {
  if (segment_start_ == 0) return;
  const uint32_t length = __builtin_bswap32(buffer_.size() - segment_start_);
  std::memcpy(&buffer_[segment_start_ - sizeof length], &length, sizeof length);
  segment_start_ = 0;
}

void HprofWriter::flush() {
  if (error_ == 0 && !buffer_.empty() && gzwrite(file_, buffer_.data(), buffer_.size()) != std::ssize(buffer_))
    note_failure();
  buffer_.clear();
}

void HprofWriter::note_failure() {
  if (error_ == 0) error_ = errno != 0 ? errno : EIO;
}

int HprofWriter::finish() {
  begin(HprofRecord::kEnd, 0);
  flush();
  if (file_ && gzclose(file_) != Z_OK) note_failure();
  return error_;
}

}  // namespace weft
