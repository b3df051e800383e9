// Gathers the kernels of the levels from AVX2 on. Needs all that the files below need.
#include "jit/kernels/block_loops.h"
#include "jit/kernels/sort_loops.h"
#include "jit/kernels/stream_loops.h"

constexpr CodingKernels coding_kernels() {
  return {Crc<kIeee>::update,
          Crc<kCastagnoli>::update,
          adler32,
          encode_base64,
          decode_base64,
          aes_ecb<false>,
          aes_ecb<true>,
          encrypt_cbc,
          decrypt_cbc,
          crypt_ctr,
          ghash,
          chacha20,
          poly1305,
          shift_words,
          Sorter<int32_t>::kernels(),
          Sorter<int64_t>::kernels(),
          Sorter<float>::kernels(),
          Sorter<double>::kernels()};
}
