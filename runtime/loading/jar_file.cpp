// The layout is that of PKWARE's APPNOTE, section 4.3.
#include "runtime/loading/jar_file.h"

#include <zlib.h>

#include <algorithm>
#include <cstring>

namespace weft {
namespace {

constexpr uint32_t kZipLocalHeader = 0x0403'4b50, kZipDirectoryHeader = 0x0201'4b50, kZipEndRecord = 0x0605'4b50,
                   kZip64EndRecord = 0x0606'4b50;
constexpr size_t kZipLocalHeaderSize = 30, kZipDirectoryHeaderSize = 46, kZipEndRecordSize = 22;
constexpr size_t kZip64TrailerSize = 56 + 20;  // The end record and its locator.
constexpr uint16_t kZipStored = 0, kZipDeflated = 8;
constexpr uint16_t kZip64Extra = 1;
constexpr uint64_t kLargestZipEntry = INT32_MAX;  // No class loader can be given more.
constexpr size_t kFirstInflatedSize = 256 * 1024;

// Little-endian. Zero beyond the end.
template <typename T>
T zip_number(std::span<const uint8_t> bytes, uint64_t position) {
  T value = 0;
  if (position < bytes.size() && sizeof(T) <= bytes.size() - position) std::memcpy(&value, &bytes[position], sizeof(T));
  return value;
}

// The body of the extra field that holds the numbers too large for a header, or nothing.
std::span<const uint8_t> zip64_numbers(std::span<const uint8_t> extra) {
  while (extra.size() >= 4) {
    size_t length = std::min<size_t>(zip_number<uint16_t>(extra, 2), extra.size() - 4);
    if (zip_number<uint16_t>(extra, 0) == kZip64Extra) return extra.subspan(4, length);
    extra = extra.subspan(4 + length);
  }
  return {};
}

// The output grows as it is filled, so a false `size` costs no memory. It ends longer than that if the input does.
bool inflate_entry(std::span<const uint8_t> input, size_t size, std::vector<uint8_t>& output) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) return false;
  stream.next_in = const_cast<Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  int status = Z_BUF_ERROR;
  while (status == Z_BUF_ERROR && stream.avail_out == 0 && output.size() <= size) {
    output.resize(std::min(size + 1, std::max(kFirstInflatedSize, 2 * output.size())));
    stream.next_out = &output[stream.total_out];
    stream.avail_out = static_cast<uInt>(output.size() - stream.total_out);
    status = inflate(&stream, Z_FINISH);
  }
  output.resize(stream.total_out);
  inflateEnd(&stream);
  return status == Z_STREAM_END;
}

}  // namespace

ZipArchive::ZipArchive(std::span<const uint8_t> bytes) : bytes_(bytes) {
  size_t size = bytes.size();
  // A comment may follow the end record.
  for (size_t back = kZipEndRecordSize; back <= size && back <= kZipEndRecordSize + UINT16_MAX; ++back) {
    if (zip_number<uint32_t>(bytes, size - back) == kZipEndRecord) read_directory(size - back);
    if (!entries_.empty()) return;
  }
}

void ZipArchive::read_directory(size_t end_record) {
  uint64_t end = end_record;
  uint64_t size = zip_number<uint32_t>(bytes_, end + 12);
  uint64_t stated_start = zip_number<uint32_t>(bytes_, end + 16);
  if (end >= kZip64TrailerSize && zip_number<uint32_t>(bytes_, end - kZip64TrailerSize) == kZip64EndRecord) {
    end -= kZip64TrailerSize;
    size = zip_number<uint64_t>(bytes_, end + 40);
    stated_start = zip_number<uint64_t>(bytes_, end + 48);
  }
  if (size > end || stated_start > end - size) return;
  archive_ = bytes_.subspan(end - size - stated_start);
  for (auto rest = bytes_.subspan(end - size, size); zip_number<uint32_t>(rest, 0) == kZipDirectoryHeader;) {
    auto u16 = [&](size_t offset) { return zip_number<uint16_t>(rest, offset); };
    auto u32 = [&](size_t offset) { return zip_number<uint32_t>(rest, offset); };
    size_t length = kZipDirectoryHeaderSize + u16(28) + u16(30) + u16(32);
    if (length > rest.size()) return;
    std::span<const uint8_t> name = rest.subspan(kZipDirectoryHeaderSize, u16(28));
    std::span<const uint8_t> large = zip64_numbers(rest.subspan(kZipDirectoryHeaderSize + name.size(), u16(30)));
    Entry entry{u16(10), u32(16), u32(24), u32(20), u32(42)};
    size_t taken = 0;
    for (uint64_t* number : {&entry.size, &entry.stored_size, &entry.header_position}) {
      if (*number == UINT32_MAX) *number = zip_number<uint64_t>(large, 8 * taken++);
    }
    // Of two with one name the later counts, as it does for java.util.zip.
    entries_[{reinterpret_cast<const char*>(name.data()), name.size()}] = entry;
    rest = rest.subspan(length);
  }
}

std::optional<std::vector<uint8_t>> ZipArchive::read(std::string_view name) const {
  auto found = entries_.find(name);
  if (found == entries_.end()) return std::nullopt;
  const Entry& entry = found->second;
  if (zip_number<uint32_t>(archive_, entry.header_position) != kZipLocalHeader ||
      std::max(entry.size, entry.stored_size) > kLargestZipEntry)
    return std::nullopt;
  std::span<const uint8_t> local = archive_.subspan(entry.header_position);
  size_t start = kZipLocalHeaderSize + zip_number<uint16_t>(local, 26) + zip_number<uint16_t>(local, 28);
  if (start + entry.stored_size > local.size()) return std::nullopt;

  std::span<const uint8_t> stored = local.subspan(start, entry.stored_size);
  std::vector<uint8_t> contents;
  if (entry.method == kZipStored)
    contents.assign(stored.begin(), stored.end());
  else if (entry.method != kZipDeflated || !inflate_entry(stored, entry.size, contents))
    return std::nullopt;
  if (contents.size() != entry.size || crc32_z(0, contents.data(), contents.size()) != entry.checksum)
    return std::nullopt;
  return contents;
}

}  // namespace weft
