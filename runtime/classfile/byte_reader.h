#pragma once

#include "objects/constant_pool.h"

namespace weft {

// Reads big-endian values from untrusted bytes. Past the end it gives zeros and remembers that it did, so a caller
// may read a whole structure and ask once.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  const uint8_t* position() const { return at_; }
  size_t remaining() const { return end_ - at_; }
  bool is_truncated() const { return is_truncated_; }

  // Empty if there are too few.
  Bytes take(size_t count) {
    if (count > remaining()) [[unlikely]] {
      is_truncated_ = true;
      at_ = end_;
      return {};
    }
    at_ += count;
    return {at_ - count, count};
  }
  uint8_t u8() {
    Bytes bytes = take(1);
    return bytes.empty() ? 0 : bytes[0];
  }
  uint16_t u16() {
    Bytes bytes = take(2);
    return bytes.empty() ? 0 : read_u16(bytes.data());
  }
  uint32_t u32() {
    Bytes bytes = take(4);
    return bytes.empty() ? 0 : read_u32(bytes.data());
  }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
  bool is_truncated_ = false;
};

}  // namespace weft
