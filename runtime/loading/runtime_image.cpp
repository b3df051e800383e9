#include "runtime/loading/runtime_image.h"

#include <cstring>
#include <type_traits>

#include "runtime/jni/libraries.h"

namespace weft {
namespace {

// The file is this header, two tables of 32-bit words, the locations, the strings, and then the resources.
struct ImageHeader {
  uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;
};
constexpr uint32_t kImageMagic = 0xcafe'dada, kImageVersion = 1 << 16;

// A location is a list of these: a byte with the kind and the length less one, then a big-endian value.
enum ImageAttribute { kImageEnd = 0, kImageOffset = 5, kImageCompressedSize = 6, kImageSize = 7, kImageAttributes };

}  // namespace

std::unique_ptr<RuntimeImage> RuntimeImage::open(const std::string& path, std::string& error) {
  std::unique_ptr<RuntimeImage> image(new RuntimeImage(path));
  void* library = open_jdk_library("jimage");
  auto* open_image = find_library_function<void*(const char*, int32_t*)>(library, "JIMAGE_Open");
  image->find_resource_ =
      find_library_function<std::remove_pointer_t<decltype(find_resource_)>>(library, "JIMAGE_FindResource");
  image->get_resource_ =
      find_library_function<std::remove_pointer_t<decltype(get_resource_)>>(library, "JIMAGE_GetResource");
  if (!open_image || !image->find_resource_ || !image->get_resource_) {
    error = "Unable to load jimage library";
    return nullptr;
  }
  int32_t status = 0;
  image->image_ = open_image(path.c_str(), &status);
  if (image->image_) return image;
  error = "Missing or damaged runtime image: " + path;
  return nullptr;
}

std::optional<std::span<const uint8_t>> RuntimeImage::read(const std::string& module, const std::string& name,
                                                           std::vector<uint8_t>& copy) const {
  int64_t size = 0;
  int64_t location = find_resource_(image_, module.c_str(), "25.0", name.c_str(), &size);
  if (location == 0) return std::nullopt;
  std::span<const uint8_t> in_place = find_in_place(static_cast<uint64_t>(location), static_cast<uint64_t>(size));
  if (!in_place.empty()) return in_place;
  copy.resize(static_cast<size_t>(size));
  get_resource_(image_, location, reinterpret_cast<char*>(copy.data()), size);
  return copy;
}

// libjimage only hands out copies, which would add 3 MB of fresh pages to every start. Empty unless the format is the
// known one and agrees with what the library said.
std::span<const uint8_t> RuntimeImage::find_in_place(uint64_t location, uint64_t size) const {
  std::span<const uint8_t> bytes = file_.bytes();
  ImageHeader header;
  if (bytes.size() < sizeof header) return {};
  std::memcpy(&header, bytes.data(), sizeof header);
  uint64_t locations = sizeof header + 2 * sizeof(uint32_t) * header.table_length;
  uint64_t strings = locations + header.locations_size;
  uint64_t resources = strings + header.strings_size;
  if (header.magic != kImageMagic || header.version != kImageVersion || resources > bytes.size()) return {};

  uint64_t values[kImageAttributes] = {};
  for (uint64_t at = locations + location; at < strings && bytes[at] >> 3 != kImageEnd;) {
    uint8_t kind = bytes[at] >> 3;
    uint64_t end = at + 2 + (bytes[at] & 7);
    if (kind >= kImageAttributes || end > strings) return {};
    while (++at < end) values[kind] = values[kind] << 8 | bytes[at];
  }
  bytes = bytes.subspan(resources);
  if (values[kImageCompressedSize] != 0 || values[kImageSize] != size || size > bytes.size() ||
      values[kImageOffset] > bytes.size() - size)
    return {};
  return bytes.subspan(values[kImageOffset], size);
}

}  // namespace weft
