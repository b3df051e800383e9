// The framing of an HPROF 1.0.2 file: big-endian records, of which those about objects are gathered in segments.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace weft {

enum class HprofRecord : uint8_t {
  kText = 0x01,
  kLoadedClass = 0x02,
  kFrame = 0x04,
  kStackTrace = 0x05,
  kSegment = 0x1c,
  kEnd = 0x2c,
};

// What a segment holds.
enum class HprofEntry : uint8_t {
  kGlobalRoot = 0x01,
  kLocalRoot = 0x02,
  kFrameRoot = 0x03,
  kPermanentClass = 0x05,
  kMonitorRoot = 0x07,
  kThreadRoot = 0x08,
  kClass = 0x20,
  kInstance = 0x21,
  kReferenceArray = 0x22,
  kPrimitiveArray = 0x23,
  kOtherRoot = 0xff,
};

// After a failure it discards the rest.
class HprofWriter {
 public:
  static constexpr size_t kIdBytes = 8;
  // Its tag must fit as well in the length of a segment.
  static constexpr size_t kLargestEntry = UINT32_MAX - 1;

  // Takes over `file`. Level 0 does not compress.
  HprofWriter(int file, int gzip_level);
  HprofWriter(const HprofWriter&) = delete;

  // Exactly `size` bytes are to be put after each of these.
  void begin(HprofRecord tag, size_t size);
  void begin(HprofEntry tag, size_t size);

  // The low `size` bytes.
  void put_number(uint64_t value, size_t size);
  void put_u4(uint32_t value) { put_number(value, 4); }
  void put_id(const void* address) { put_number(reinterpret_cast<uintptr_t>(address), kIdBytes); }
  void put_bytes(std::string_view bytes);

  // Closes the file. Returns 0, or the errno of the first failure.
  int finish();

 private:
  void end_segment();
  void flush();
  void note_failure();

  gzFile file_;
  std::string buffer_;
  size_t segment_start_ = 0;  // In the buffer, just past the length that is still open; or 0.
  int error_ = 0;
};

}  // namespace weft
