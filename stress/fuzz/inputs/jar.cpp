// Any bytes as a jar. The names are those of the seeds' entries.
#include <zlib.h>

#include <algorithm>

#include "base/check.h"
#include "runtime/loading/jar_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const weft::ZipArchive archive({data, size});
  for (const char* name : {"", "a", "b/C.class", "META-INF/MANIFEST.MF"}) {
    const std::optional<std::vector<uint8_t>> contents = archive.read(name);
    if (!contents) continue;
    // Whatever is given out is vouched for by a checksum in the archive.
    const auto checksum = static_cast<uint32_t>(crc32_z(0, contents->data(), contents->size()));
    const auto* wanted = reinterpret_cast<const uint8_t*>(&checksum);
    WEFT_CHECK(std::search(data, data + size, wanted, wanted + sizeof checksum) != data + size);
  }
  return 0;
}
