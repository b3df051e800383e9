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
std::string make_archive(bool deflated, std::string_view contents = kJarEntryText, uint64_t zip64_size = 0) {
  const auto* text = reinterpret_cast<const Bytef*>(contents.data());
  std::string stored(contents);
  if (deflated) {
    char buffer[8192];
    uLongf length = sizeof buffer;
    compress(reinterpret_cast<Bytef*>(buffer), &length, text, contents.size());
    stored.assign(buffer + 2, length - 6);  // Without zlib's own header and checksum.
  }
  std::string common;
  append_little_endian(common, 2, {20, 0, deflated ? 8U : 0U, 0, 0});
  append_little_endian(common, 4,
                       {crc32_z(0, text, contents.size()), stored.size(), zip64_size ? UINT32_MAX : contents.size()});
  std::string extra;
  if (zip64_size) {
    append_little_endian(extra, 2, {0xcafe, 0, 1, 8});
    append_little_endian(extra, 8, {zip64_size});
  }
  append_little_endian(common, 2, {1, extra.size()});
  std::string local = "PK\3\4" + common + "a" + extra + stored;
  std::string directory = "PK\1\2.." + common + std::string(14, '\0') + "a" + extra;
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

TEST(JarFile, TakesSizesFromZip64FieldsButDoesNotTrustThem) {
  const std::string large(3'000'000, 'x');
  EXPECT_TRUE(read_from_archive(make_archive(true, large, large.size())) == large);
  EXPECT_EQ(read_from_archive(make_archive(true, "")), "");
  for (uint64_t size : {large.size() - 1, large.size() + 1, uint64_t{INT32_MAX}, UINT64_MAX})
    EXPECT_FALSE(read_from_archive(make_archive(true, large, size))) << size;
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
