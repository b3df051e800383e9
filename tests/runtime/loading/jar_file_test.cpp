#include "runtime/loading/jar_file.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

namespace weft {
namespace {

constexpr std::string_view kJarEntryText = "to be or not to be or not to be or not to be";

void append_little_endian(std::string& bytes, size_t width, std::initializer_list<uint64_t> values) {
  for (uint64_t value : values) bytes.append(reinterpret_cast<const char*>(&value), width);
}

// With the one entry "a".
std::string make_archive(bool deflated) {
  const auto* text = reinterpret_cast<const Bytef*>(kJarEntryText.data());
  std::string stored(kJarEntryText);
  if (deflated) {
    char buffer[128];
    uLongf length = sizeof buffer;
    compress(reinterpret_cast<Bytef*>(buffer), &length, text, kJarEntryText.size());
    stored.assign(buffer + 2, length - 6);  // Without zlib's own header and checksum.
  }
  std::string common;
  append_little_endian(common, 2, {20, 0, deflated ? 8U : 0U, 0, 0});
  append_little_endian(common, 4, {crc32_z(0, text, kJarEntryText.size()), stored.size(), kJarEntryText.size()});
  append_little_endian(common, 2, {1, 0});
  std::string local = "PK\3\4" + common + "a" + stored;
  std::string directory = "PK\1\2.." + common + std::string(14, '\0') + "a";
  std::string end = "PK\5\6";
  append_little_endian(end, 2, {0, 0, 1, 1});
  append_little_endian(end, 4, {directory.size(), local.size()});
  append_little_endian(end, 2, {0});
  return local + directory + end;
}

std::optional<std::string> read_from_archive(const std::string& archive, std::string_view name = "a") {
  int file = memfd_create("archive", 0);
  EXPECT_EQ(write(file, archive.data(), archive.size()), static_cast<ssize_t>(archive.size()));
  auto contents = JarFile("/proc/self/fd/" + std::to_string(file)).read(name);
  close(file);
  if (!contents) return std::nullopt;
  return std::string(contents->begin(), contents->end());
}

TEST(JarFile, ReadsStoredAndDeflatedEntries) {
  for (bool deflated : {false, true}) {
    EXPECT_EQ(read_from_archive(make_archive(deflated)), kJarEntryText);
    EXPECT_EQ(read_from_archive("#!/bin/sh\n" + make_archive(deflated) + "comment"), kJarEntryText);
    EXPECT_EQ(read_from_archive(make_archive(deflated), "b"), std::nullopt);
  }
}

TEST(JarFile, DamageNeverGivesWrongContents) {
  for (bool deflated : {false, true}) {
    std::string archive = make_archive(deflated);
    for (size_t position = 0; position < archive.size(); ++position) {
      EXPECT_EQ(read_from_archive(archive.substr(0, position)), std::nullopt);
      for (char change : {'\x01', '\x80', '\xff'}) {
        std::string damaged = archive;
        damaged[position] = static_cast<char>(damaged[position] ^ change);
        EXPECT_EQ(read_from_archive(damaged).value_or(std::string(kJarEntryText)), kJarEntryText) << position;
      }
    }
  }
}

}  // namespace
}  // namespace weft
