// MD5, SHA-1, SHA-2 and SHA-3. A digest's state is in its receiver, in an array of a fixed length.
#include "jit/routines/authoring.h"

namespace weft::jit {
namespace {

constinit LibraryField digest_block_size("blockSize");

// Takes whole blocks.
using Compress = void (*)(Ref digest, const uint8_t* in, size_t size);

size_t block_size_of(Ref digest) { return load_field<uint32_t>(digest, digest_block_size.offset_in(digest)); }

// Each algorithm's class has a field of its own.
template <typename Word, void (*kKernel)(Word*, const uint8_t*, size_t)>
void compress_with(Ref digest, const uint8_t* in, size_t size) {
  static constinit LibraryField state("state");
  kKernel(state.elements_in<Word>(digest), in, size);
}

void compress_sha256(Ref digest, const uint8_t* in, size_t size) {
  if (!processor.has_sha) return compress_with<uint32_t, kernels::sha256>(digest, in, size);
  compress_with<uint32_t, kernels::sha256_in_hardware>(digest, in, size);
}

void compress_sha3(Ref digest, const uint8_t* in, size_t size) {
  static constinit LibraryField state("state");
  uint64_t* lanes = state.elements_in<uint64_t>(digest);
  for (size_t block_size = block_size_of(digest); size > 0; in += block_size, size -= block_size) {
    for (size_t i = 0; i < block_size / sizeof(uint64_t); ++i) {
      uint64_t word;
      __builtin_memcpy(&word, in + i * sizeof word, sizeof word);
      lanes[i] ^= word;
    }
    kernels::keccak(lanes);
  }
}

constexpr Compress kCompressMd5 = compress_with<uint32_t, kernels::md5>,
                   kCompressSha1 = compress_with<uint32_t, kernels::sha1_in_hardware>,
                   kCompressSha512 = compress_with<uint64_t, kernels::sha512>;
constexpr std::string_view kMd5Class = "sun/security/provider/MD5", kSha1Class = "sun/security/provider/SHA",
                           kSha256Class = "sun/security/provider/SHA2", kSha512Class = "sun/security/provider/SHA5",
                           kSha3Class = "sun/security/provider/SHA3";

// Only the library can extend DigestBase, so the name tells. The variants of an algorithm extend its class.
Compress compress_of(const Class& klass) {
  std::string_view name = klass.name->view(), family = klass.super->name->view();
  if (family == kSha256Class) return compress_sha256;
  if (family == kSha512Class) return kCompressSha512;
  if (family == kSha3Class) return compress_sha3;
  if (name == kMd5Class) return kCompressMd5;
  return name == kSha1Class && processor.has_sha ? kCompressSha1 : nullptr;
}

template <Compress kCompress>
Answer compress_block(Ref digest, Ref in, int32_t start) {
  size_t size = block_size_of(digest);
  if (!holds_units<uint8_t>(in, start, static_cast<int64_t>(size))) return kDeclined;
  kCompress(digest, elements_of<uint8_t>(in) + start, size);
  return {};
}

// Takes each block that starts at or before `last`, and returns where the next would start.
Answer compress_blocks(Ref digest, Ref in, int32_t start, int32_t last) {
  if (start > last) return start;
  Compress compress = compress_of(*digest->klass());
  size_t size = block_size_of(digest), blocks = (static_cast<size_t>(last) - static_cast<size_t>(start)) / size + 1;
  auto step = [&](size_t done, size_t count) {
    compress(digest, elements_of<uint8_t>(in) + start + done * size, count * size);
  };
  bool is_done = compress && holds_units<uint8_t>(in, start, static_cast<int64_t>(blocks * size)) &&
                 work_in_steps<kStep / 128>(blocks, step, digest, in);
  return is_done ? start + static_cast<int32_t>(blocks * size) : kDeclined;
}

Answer permute_keccak(Ref state) {
  if (!holds_units<uint64_t>(state, 0, 25)) return kDeclined;
  kernels::keccak(elements_of<uint64_t>(state));
  return {};
}

}  // namespace

void add_digest_routines(std::vector<Routine>& routines) {
  routines.insert(routines.end(), {
                                      routine<compress_blocks>("sun/security/provider/DigestBase",
                                                               "implCompressMultiBlock0", "([BII)I"),
                                      routine<compress_block<kCompressMd5>>(kMd5Class, "implCompress0", "([BI)V"),
                                      routine<compress_block<compress_sha256>>(kSha256Class, "implCompress0", "([BI)V"),
                                      routine<compress_block<kCompressSha512>>(kSha512Class, "implCompress0", "([BI)V"),
                                      routine<compress_block<compress_sha3>>(kSha3Class, "implCompress0", "([BI)V"),
                                      routine<permute_keccak>(kSha3Class, "keccak", "([J)V", {BasicType::kLong}),
                                  });
  if (processor.has_sha)
    routines.push_back(routine<compress_block<kCompressSha1>>(kSha1Class, "implCompress0", "([BI)V"));
}

}  // namespace weft::jit
