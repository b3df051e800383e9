// Checksums, Base64, and gathering and scattering bits.
#include "jit/routines/authoring.h"

namespace weft::jit {
namespace {

// Of an algorithm: its kernel, and the bits in which the library's value differs from the kernel's.
template <kernels::CodingKernels::Checksum kernels::CodingKernels::* kKernel, uint32_t kInverted>
struct Checksum {
  static uint32_t updated(uint32_t value, const uint8_t* bytes, size_t size) {
    return (processor.coding->*kKernel)(value ^ kInverted, bytes, size) ^ kInverted;
  }

  // With a null array, `offset` is an address.
  static Answer of_bytes(uint32_t value, Ref array, size_t offset, int32_t length) {
    auto step = [&](size_t done, size_t count) {
      value = updated(value, address_in<uint8_t>(array, offset + done), count);
    };
    return length >= 0 && work_in_steps(length, step, array) ? static_cast<int32_t>(value) : kDeclined;
  }

  static uint32_t of_byte(uint32_t value, int32_t byte) {
    auto low = static_cast<uint8_t>(byte);
    return updated(value, &low, 1);
  }
  static Answer of_array(uint32_t value, Ref array, int32_t start, int32_t length) {
    if (!holds_units<uint8_t>(array, start, length)) return kDeclined;
    return of_bytes(value, array, element_offset<uint8_t>(start), length);
  }
  // The caller keeps the buffer's arena open.
  static Answer of_buffer(uint32_t value, size_t address, int32_t start, int32_t length) {
    return read_mapping([&] { return of_bytes(value, nullptr, address + start, length); });
  }
  static Answer of_array_up_to(uint32_t value, Ref array, int32_t start, int32_t end) {
    return of_array(value, array, start, end - start);
  }
  static Answer of_buffer_up_to(uint32_t value, size_t address, int32_t start, int32_t end) {
    return of_buffer(value, address, start, end - start);
  }
};

using Crc32 = Checksum<&kernels::CodingKernels::crc32, UINT32_MAX>;
using Crc32c = Checksum<&kernels::CodingKernels::crc32c, 0>;
using Adler32 = Checksum<&kernels::CodingKernels::adler32, 0>;

constexpr kernels::Base64Alphabet base64_alphabet(std::string_view digits) {
  kernels::Base64Alphabet alphabet = {};
  std::copy(digits.begin(), digits.end(), alphabet.digits);
  for (size_t i = 0; i < 256; ++i) alphabet.values[i] = static_cast<int8_t>(digits.find(static_cast<char>(i)));
  return alphabet;
}

// The usual one, and the one for URLs.
constexpr kernels::Base64Alphabet kAlphabets[] = {
    base64_alphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"),
    base64_alphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_")};

Answer encode_base64(Ref source, int32_t start, int32_t end, Ref target, int32_t target_start, int32_t is_for_urls) {
  int64_t groups = (int64_t{end} - start + 2) / 3;
  if (source == target || !holds_units<uint8_t>(source, start, 3 * groups) ||
      !holds_units<uint8_t>(target, target_start, 4 * groups))
    return kDeclined;
  auto step = [&](size_t done, size_t count) {
    const uint8_t* from = elements_of<uint8_t>(source) + start + 3 * done;
    uint8_t* to = elements_of<uint8_t>(target) + target_start + 4 * done;
    const kernels::Base64Alphabet& alphabet = kAlphabets[is_for_urls != 0];
    for (size_t group = processor.coding->encode_base64(from, 3 * count, to, alphabet) / 3; group < count; ++group) {
      int bits = from[3 * group] << 16 | from[3 * group + 1] << 8 | from[3 * group + 2];
      for (size_t i = 0; i < 4; ++i) to[4 * group + i] = alphabet.digits[bits >> (18 - 6 * i) & 0x3f];
    }
  };
  return work_in_steps(groups, step, source, target) ? Answer() : kDeclined;
}

// Returns the bytes that it has written. It may stop after any group: the caller goes on from there, and calls again.
Answer decode_base64(Ref source, int32_t start, int32_t end, Ref target, int32_t target_start, int32_t is_for_urls) {
  if (!holds_units<uint8_t>(source, start, int64_t{end} - start) || !holds_units<uint8_t>(target, target_start, 0) ||
      (source == target && target_start > start))
    return kDeclined;
  auto groups =
      static_cast<size_t>(std::min({(end - start) / 4, (array_length(target) - target_start) / 3, int32_t{kStep}}));
  const uint8_t* from = elements_of<uint8_t>(source) + start;
  uint8_t* to = elements_of<uint8_t>(target) + target_start;
  const kernels::Base64Alphabet& alphabet = kAlphabets[is_for_urls != 0];
  size_t group = processor.coding->decode_base64(from, 4 * groups, to, alphabet) / 4;
  for (; group < groups; ++group) {
    int bits = 0;
    for (size_t i = 0; i < 4; ++i) bits |= alphabet.values[from[4 * group + i]] << (18 - 6 * i);
    if (bits < 0) break;
    for (size_t i = 0; i < 3; ++i) to[3 * group + i] = static_cast<uint8_t>(bits >> (16 - 8 * i));
  }
  return static_cast<int32_t>(3 * group);
}

template <typename T>
[[gnu::target("bmi2")]] T compress_bits(T value, T mask) {
  return static_cast<T>(__builtin_ia32_pext_di(value, mask));
}

template <typename T>
[[gnu::target("bmi2")]] T expand_bits(T value, T mask) {
  return static_cast<T>(__builtin_ia32_pdep_di(value, mask));
}

}  // namespace

void add_coding_routines(std::vector<Routine>& routines) {
  constexpr std::string_view kCrc32 = "java/util/zip/CRC32", kCrc32c = "java/util/zip/CRC32C",
                             kAdler32 = "java/util/zip/Adler32", kInteger = "java/lang/Integer",
                             kLong = "java/lang/Long";
  constexpr Routine::Traits kPure = {.is_pure = true}, kBytes = {BasicType::kByte},
                            kOfCoder = {.elements = BasicType::kByte, .skips_receiver = true};
  routines.insert(routines.end(),
                  {
                      routine<Crc32::of_byte>(kCrc32, "update", "(II)I", kPure),
                      routine<Crc32::of_array>(kCrc32, "updateBytes0", "(I[BII)I", kBytes),
                      routine<Crc32::of_buffer>(kCrc32, "updateByteBuffer0", "(IJII)I"),
                      routine<Crc32c::of_array_up_to>(kCrc32c, "updateBytes", "(I[BII)I", kBytes),
                      routine<Crc32c::of_buffer_up_to>(kCrc32c, "updateDirectByteBuffer", "(IJII)I"),
                      routine<Adler32::of_byte>(kAdler32, "update", "(II)I", kPure),
                      routine<Adler32::of_array>(kAdler32, "updateBytes", "(I[BII)I", kBytes),
                      routine<Adler32::of_buffer>(kAdler32, "updateByteBuffer", "(IJII)I"),
                      routine<encode_base64>("java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V", kOfCoder),
                      routine<decode_base64>("java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I", kOfCoder),
                      routine<compress_bits<uint32_t>>(kInteger, "compress", "(II)I", kPure),
                      routine<expand_bits<uint32_t>>(kInteger, "expand", "(II)I", kPure),
                      routine<compress_bits<uint64_t>>(kLong, "compress", "(JJ)J", kPure),
                      routine<expand_bits<uint64_t>>(kLong, "expand", "(JJ)J", kPure),
                  });
}

}  // namespace weft::jit
