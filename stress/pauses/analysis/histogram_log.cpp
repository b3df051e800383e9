#include "stress/pauses/analysis/histogram_log.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <string_view>

#include "base/check.h"
#include "base/clock.h"
#include "stress/pauses/analysis/quantities.h"

namespace weft::pauses {
namespace {

constexpr uint32_t kHistogramCookie = 0x1c849313, kCompressedCookie = 0x1c849314;

template <typename T>
void append_big_endian(std::string& bytes, T value) {
  for (int shift = 8 * (sizeof(T) - 1); shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
}

// ZigZag, then LEB128.
void append_varint(std::string& bytes, int64_t value) {
  uint64_t rest = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
  for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
  bytes += static_cast<char>(rest);
}

// The last count is not zero.
std::string encode_counts(const std::vector<int64_t>& counts) {
  std::string payload;
  int64_t zeros = 0;
  for (int64_t count : counts) {
    if (count == 0) {
      zeros++;
      continue;
    }
    if (zeros > 0) append_varint(payload, -zeros);
    append_varint(payload, count);
    zeros = 0;
  }
  std::string bytes;
  append_big_endian<uint32_t>(bytes, kHistogramCookie);
  append_big_endian<uint32_t>(bytes, payload.size());
  append_big_endian<uint32_t>(bytes, 0);  // The offset of the first bucket.
  append_big_endian<uint32_t>(bytes, Histogram::kSignificantDigits);
  append_big_endian<uint64_t>(bytes, 1);  // The range of the values.
  append_big_endian<uint64_t>(bytes, std::max<int64_t>(2, Histogram::highest_in_bucket(counts.size() - 1)));
  append_big_endian(bytes, std::bit_cast<uint64_t>(1.0));  // Their scale.
  return bytes + payload;
}

std::string compress_histogram(const std::string& plain) {
  uLongf size = compressBound(plain.size());
  std::string deflated(size, '\0');
  const int status = compress(reinterpret_cast<Bytef*>(deflated.data()), &size,
                              reinterpret_cast<const Bytef*>(plain.data()), plain.size());
  WEFT_CHECK(status == Z_OK);
  std::string bytes;
  append_big_endian<uint32_t>(bytes, kCompressedCookie);
  append_big_endian<uint32_t>(bytes, size);
  return bytes.append(deflated, 0, size);
}

std::string in_base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < group.size(); i++) bits |= static_cast<uint8_t>(group[i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; i++) text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

}  // namespace

HistogramLog::HistogramLog() : start_(monotonic_nanos()), start_since_epoch_(epoch_nanos()) {}

std::string HistogramLog::header() const {
  return fmt::format(
      "#[Histogram log format version 1.3]\n"
      "#[StartTime: {0:.3f} (seconds since epoch)]\n"
      "#[BaseTime: {0:.3f} (seconds since epoch)]\n"
      "\"StartTimestamp\",\"Interval_Length\",\"Interval_Max\",\"Interval_Compressed_Histogram\"\n",
      in_seconds(start_since_epoch_));
}

std::string HistogramLog::interval(const std::string& tag, const Histogram& histogram, int64_t from, int64_t to) {
  std::vector<int64_t>& logged = logged_[tag];
  std::vector<int64_t> gained(histogram.buckets().begin(), histogram.buckets().end());
  for (size_t i = 0; i < logged.size(); i++) gained[i] -= logged[i];
  logged.assign(histogram.buckets().begin(), histogram.buckets().end());
  while (!gained.empty() && gained.back() == 0) gained.pop_back();
  if (gained.empty()) return "";
  return fmt::format("Tag={},{:.3f},{:.3f},{:.3f},{}\n", tag, in_seconds(from - start_), in_seconds(to - from),
                     in_millis(Histogram::highest_in_bucket(gained.size() - 1)),
                     in_base64(compress_histogram(encode_counts(gained))));
}

}  // namespace weft::pauses
