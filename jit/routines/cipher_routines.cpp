// AES and its modes, GHASH, ChaCha20, Poly1305 and the field of the curve P-256.
#include "jit/routines/authoring.h"

namespace weft::jit {
namespace {

using kernels::CodingKernels;
using kernels::kAesBlockBytes;
using AesKernel = CodingKernels::AesMode CodingKernels::*;

constexpr std::string_view kAesClass = "com/sun/crypto/provider/AESCrypt";

constinit LibraryField round_keys("K"), embedded_cipher("embeddedCipher"), cbc_chain("r"), ctr_counter("counter"),
    ctr_stream("encryptedCounter"), ctr_stream_used("used");

kernels::AesKey key_of(Ref cipher) {
  Ref words = round_keys.of(cipher);
  return {elements_of<uint32_t>(words), static_cast<size_t>(array_length(words)) / 4 - 1};
}

// The arguments of a call, which stay good across pauses.
struct AesCall {
  Ref cipher;
  Ref in;
  int32_t in_start;
  Ref out;
  int32_t out_start;
  Ref chain = nullptr;

  // Only the library can extend SymmetricCipher, so the name tells. Its modes go from block to block, so they give what
  // a kernel gives as long as the output is not ahead of the input.
  bool is_valid_for(int32_t size) const {
    return cipher->klass()->name->view() == kAesClass && round_keys.of(cipher) &&
           holds_units<uint8_t>(in, in_start, size) && holds_units<uint8_t>(out, out_start, size) &&
           (!overlaps(size) || out_start <= in_start);
  }
  bool overlaps(int32_t size) const { return in == out && std::abs(in_start - out_start) < size; }

  template <typename... Refs>
  bool run(AesKernel kernel, size_t size, Refs&... others) {
    auto step = [&](size_t done, size_t count) {
      (processor.coding->*kernel)(key_of(cipher), elements_of<uint8_t>(chain),
                                  elements_of<uint8_t>(in) + in_start + done,
                                  elements_of<uint8_t>(out) + out_start + done, count);
    };
    return work_in_steps(size, step, cipher, in, out, chain, others...);
  }
};

template <AesKernel kKernel>
Answer crypt_block(Ref cipher, Ref in, int32_t in_start, Ref out, int32_t out_start) {
  if (!round_keys.of(cipher) || !holds_units<uint8_t>(in, in_start, kAesBlockBytes) ||
      !holds_units<uint8_t>(out, out_start, kAesBlockBytes))
    return kDeclined;
  AesCall{cipher, in, in_start, out, out_start}.run(kKernel, kAesBlockBytes);
  return {};
}

template <AesKernel kKernel>
Answer crypt_blocks(Ref mode, Ref in, int32_t in_start, int32_t size, Ref out, int32_t out_start) {
  constexpr bool kDecryptsChain = kKernel == &CodingKernels::decrypt_cbc;
  AesCall call = {embedded_cipher.of(mode), in, in_start, out, out_start};
  if (!call.is_valid_for(size) || size % kAesBlockBytes != 0 || (kDecryptsChain && call.overlaps(size)))
    return kDeclined;
  if (kDecryptsChain || kKernel == &CodingKernels::encrypt_cbc) call.chain = cbc_chain.of(mode);
  return call.run(kKernel, size) ? size : kDeclined;
}

// The mode keeps one block of the key stream, of which a call may use up the rest and begin another.
Answer crypt_with_counter(Ref mode, Ref in, int32_t in_start, int32_t size, Ref out, int32_t out_start) {
  constexpr int32_t kBlock = kAesBlockBytes;
  AesCall call = {embedded_cipher.of(mode), in, in_start, out, out_start, ctr_counter.of(mode)};
  if (!call.is_valid_for(size) || (size > int32_t{kStep} && !may_pause())) return kDeclined;
  size_t used_offset = ctr_stream_used.offset_in(mode);
  int32_t used = std::min(load_field<int32_t>(mode, used_offset), kBlock), left = size;
  auto advance = [&](int32_t bytes) { call.in_start += bytes, call.out_start += bytes, left -= bytes; };
  auto use_stream = [&] {
    int32_t bytes = std::min(left, kBlock - used);
    const uint8_t* stream = ctr_stream.elements_in<uint8_t>(mode) + used;
    for (int32_t i = 0; i < bytes; ++i)
      elements_of<uint8_t>(call.out)[call.out_start + i] = elements_of<uint8_t>(call.in)[call.in_start + i] ^ stream[i];
    store_field<int32_t>(mode, used_offset, used + bytes);
    advance(bytes);
  };
  use_stream();
  int32_t whole = left - left % kBlock;
  call.run(&CodingKernels::crypt_ctr, whole, mode);
  advance(whole);
  if (left == 0) return size;
  static constexpr uint8_t kZeros[kBlock] = {};
  processor.coding->crypt_ctr(key_of(call.cipher), elements_of<uint8_t>(call.chain), kZeros,
                              ctr_stream.elements_in<uint8_t>(mode), kBlock);
  used = 0;
  use_stream();
  return size;
}

Answer ghash_blocks(Ref in, int32_t start, int32_t blocks, Ref state, Ref key) {
  int64_t size = int64_t{blocks} * int64_t{kAesBlockBytes};
  auto step = [&](size_t done, size_t count) {
    processor.coding->ghash(elements_of<uint64_t>(state), elements_of<uint64_t>(key),
                            elements_of<uint8_t>(in) + start + done, count);
  };
  bool is_done = holds_units<uint8_t>(in, start, size) && work_in_steps(size, step, in, state, key);
  return is_done ? Answer() : kDeclined;
}

// The caller has checked both lengths.
int32_t chacha20_blocks(Ref state, Ref stream) {
  return static_cast<int32_t>(processor.coding->chacha20(elements_of<uint32_t>(state), elements_of<uint8_t>(stream)));
}

// The caller has checked the number of limbs.
Answer poly1305_blocks(Ref in, int32_t start, int32_t size, Ref sum, Ref key) {
  auto step = [&](size_t done, size_t count) {
    processor.coding->poly1305(elements_of<int64_t>(sum), elements_of<int64_t>(key),
                               elements_of<uint8_t>(in) + start + done, count);
  };
  bool is_done = holds_units<uint8_t>(in, start, size) && work_in_steps(size - size % 16, step, in, sum, key);
  return is_done ? Answer() : kDeclined;
}

Answer multiply_in_p256(Ref a, Ref b, Ref product) {
  for (Ref limbs : {a, b, product}) {
    if (!limbs || array_length(limbs) < 5) return kDeclined;
  }
  kernels::multiply_p256(elements_of<uint64_t>(a), elements_of<uint64_t>(b), elements_of<uint64_t>(product));
  return {};
}

}  // namespace

void add_cipher_routines(std::vector<Routine>& routines) {
  constexpr std::string_view kEcb = "com/sun/crypto/provider/ElectronicCodeBook",
                             kCbc = "com/sun/crypto/provider/CipherBlockChaining", kOfBlock = "([BI[BI)V",
                             kOfBlocks = "([BII[BI)I";
  routines.insert(
      routines.end(),
      {
          routine<crypt_block<&CodingKernels::encrypt_ecb>>(kAesClass, "implEncryptBlock", kOfBlock),
          routine<crypt_block<&CodingKernels::decrypt_ecb>>(kAesClass, "implDecryptBlock", kOfBlock),
          routine<crypt_blocks<&CodingKernels::encrypt_ecb>>(kEcb, "implECBEncrypt", kOfBlocks),
          routine<crypt_blocks<&CodingKernels::decrypt_ecb>>(kEcb, "implECBDecrypt", kOfBlocks),
          routine<crypt_blocks<&CodingKernels::encrypt_cbc>>(kCbc, "implEncrypt", kOfBlocks),
          routine<crypt_blocks<&CodingKernels::decrypt_cbc>>(kCbc, "implDecrypt", kOfBlocks),
          routine<crypt_with_counter>("com/sun/crypto/provider/CounterMode", "implCrypt", kOfBlocks),
          routine<ghash_blocks>("com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V"),
          routine<chacha20_blocks>("com/sun/crypto/provider/ChaCha20Cipher", "implChaCha20Block", "([I[B)I"),
          routine<poly1305_blocks>("com/sun/crypto/provider/Poly1305", "processMultipleBlocks", "([BII[J[J)V",
                                   {.skips_receiver = true}),
          routine<multiply_in_p256>("sun/security/util/math/intpoly/MontgomeryIntegerPolynomialP256", "mult",
                                    "([J[J[J)V", {.elements = BasicType::kLong, .skips_receiver = true}),
      });
}

}  // namespace weft::jit
