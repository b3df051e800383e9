// The layout is that of PKWARE's APPNOTE, section 4.3.
#include "runtime/loading/jar_file.h"

#include <zlib.h>

#include <cstring>
#include <span>

namespace weft {
namespace {

constexpr uint32_t kZipLocalHeader = 0x0403'4b50, kZipDirectoryHeader = 0x0201'4b50, kZipEndRecord = 0x0605'4b50,
                   kZip64EndRecord = 0x0606'4b50;
constexpr size_t kZipLocalHeaderSize = 30, kZipDirectoryHeaderSize = 46, kZipEndRecordSize = 22;
constexpr size_t kZip64TrailerSize = 56 + 20;  // The end record and its locator.
constexpr uint16_t kZipStored = 0, kZipDeflated = 8;
constexpr uint64_t kLargestDeflateRatio = 1032;

// Little-endian. Zero beyond the end.
template <typename T>
T zip_number(std::span<const uint8_t> bytes, uint64_t position) {
  T value = 0;
  if (position < bytes.size() && sizeof(T) <= bytes.size() - position) std::memcpy(&value, &bytes[position], sizeof(T));
  return value;
}

bool inflate_exactly(std::span<const uint8_t> input, std::span<uint8_t> output) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) return false;
  stream.next_in = const_cast<Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = output.data();
  stream.avail_out = static_cast<uInt>(output.size());
  bool complete = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  inflateEnd(&stream);
  return complete;
}

}  // namespace

JarFile::JarFile(const std::string& path) : file_(path) {
  size_t size = file_.bytes().size();
  // A comment may follow the end record.
  for (size_t back = kZipEndRecordSize; back <= size && back <= kZipEndRecordSize + UINT16_MAX; ++back) {
    if (zip_number<uint32_t>(file_.bytes(), size - back) == kZipEndRecord) read_directory(size - back);
    if (!entries_.empty()) return;
  }
}

void JarFile::read_directory(size_t end_record) {
  std::span<const uint8_t> bytes = file_.bytes();
  uint64_t end = end_record;
  uint64_t size = zip_number<uint32_t>(bytes, end + 12);
  uint64_t stated_start = zip_number<uint32_t>(bytes, end + 16);
  if (end >= kZip64TrailerSize && zip_number<uint32_t>(bytes, end - kZip64TrailerSize) == kZip64EndRecord) {
    end -= kZip64TrailerSize;
    size = zip_number<uint64_t>(bytes, end + 40);
    stated_start = zip_number<uint64_t>(bytes, end + 48);
  }
  if (size > end || stated_start > end - size) return;
  uint64_t prefix = end - size - stated_start;  // A script may stand before the archive.
  for (uint64_t at = end - size; zip_number<uint32_t>(bytes, at) == kZipDirectoryHeader;) {
    auto u16 = [&](size_t offset) { return zip_number<uint16_t>(bytes, at + offset); };
    auto u32 = [&](size_t offset) { return zip_number<uint32_t>(bytes, at + offset); };
    uint64_t next = at + kZipDirectoryHeaderSize + u16(28) + u16(30) + u16(32);
    if (next > end) return;
    std::string_view name(reinterpret_cast<const char*>(&bytes[at + kZipDirectoryHeaderSize]), u16(28));
    entries_.emplace(name, Entry{u16(10), u32(16), u32(20), u32(24), prefix + u32(42)});
    at = next;
  }
}

std::optional<std::vector<uint8_t>> JarFile::read(std::string_view name) const {
  auto found = entries_.find(name);
  if (found == entries_.end()) return std::nullopt;
  const Entry& entry = found->second;
  std::span<const uint8_t> bytes = file_.bytes();
  uint64_t header = entry.header_position;
  uint64_t start = header + kZipLocalHeaderSize + zip_number<uint16_t>(bytes, header + 26) +
                   zip_number<uint16_t>(bytes, header + 28);
  if (zip_number<uint32_t>(bytes, header) != kZipLocalHeader || start + entry.stored_size > bytes.size() ||
      entry.size > entry.stored_size * kLargestDeflateRatio)
    return std::nullopt;

  std::span<const uint8_t> stored = bytes.subspan(start, entry.stored_size);
  std::vector<uint8_t> contents;
  if (entry.method == kZipStored) {
    contents.assign(stored.begin(), stored.end());
  } else {
    contents.resize(entry.size);
    if (entry.method != kZipDeflated || !inflate_exactly(stored, contents)) return std::nullopt;
  }
  if (crc32_z(0, contents.data(), contents.size()) != entry.checksum) return std::nullopt;
  return contents;
}

}  // namespace weft
