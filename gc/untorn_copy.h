// Block moves for memory that other threads may be using. libc's may fall back to single bytes (rep movsb); these move
// whole words or vectors at offsets that are multiples of any element size dividing the length, so no element is torn.
// Java allows these races, so they are hidden from ThreadSanitizer.
#pragma once

#include <cstddef>
#include <cstdint>

#define WEFT_UNTORN __attribute__((no_sanitize("thread"), no_builtin("memcpy", "memmove", "memset")))

namespace weft {
namespace untorn_detail {

using Vector = uint64_t __attribute__((vector_size(16)));

template <typename T>
struct [[gnu::packed]] Unaligned {
  T value;
};

template <typename T>
WEFT_UNTORN inline T read(const std::byte* from) {
  return reinterpret_cast<const Unaligned<T>*>(from)->value;
}
template <typename T>
WEFT_UNTORN inline void write(std::byte* to, T value) {
  reinterpret_cast<Unaligned<T>*>(to)->value = value;
}

// Between one and two Ts, all read before any is written.
template <typename T>
WEFT_UNTORN inline void move_both_ends(std::byte* to, const std::byte* from, size_t bytes) {
  T head = read<T>(from), tail = read<T>(from + bytes - sizeof(T));
  write(to, head);
  write(to + bytes - sizeof(T), tail);
}

struct Block {
  static constexpr size_t kSize = 2 * sizeof(Vector);
  WEFT_UNTORN explicit Block(const std::byte* from) : low(read<Vector>(from)), high(read<Vector>(from + sizeof low)) {}
  WEFT_UNTORN void write_to(std::byte* to) const {
    write(to, low);
    write(to + sizeof low, high);
  }
  Vector low, high;
};

}  // namespace untorn_detail

// The ranges may overlap.
WEFT_UNTORN inline void move_untorn(std::byte* to, const std::byte* from, size_t bytes) {
  using namespace untorn_detail;
  if (bytes <= Block::kSize) {
    if (bytes >= 16) return move_both_ends<Vector>(to, from, bytes);
    if (bytes >= 8) return move_both_ends<uint64_t>(to, from, bytes);
    if (bytes >= 4) return move_both_ends<uint32_t>(to, from, bytes);
    if (bytes >= 2) return move_both_ends<uint16_t>(to, from, bytes);
    if (bytes == 1) write(to, read<uint8_t>(from));
    return;
  }
  size_t last = bytes - Block::kSize;
  if (reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from) >= bytes) {
    Block tail(from + last);
    for (size_t at = 0; at < last; at += Block::kSize) Block(from + at).write_to(to + at);
    tail.write_to(to + last);
  } else {
    Block head(from);
    for (auto at = static_cast<ptrdiff_t>(last); at > 0; at -= ptrdiff_t{Block::kSize}) {
      Block(from + at).write_to(to + at);
    }
    head.write_to(to);
  }
}

WEFT_UNTORN inline void fill_untorn(std::byte* to, size_t bytes, uint8_t value) {
  using namespace untorn_detail;
  uint64_t word = value * uint64_t{0x0101'0101'0101'0101};
  for (; bytes >= sizeof(Vector); bytes -= sizeof(Vector), to += sizeof(Vector)) write(to, Vector{word, word});
  if (bytes & 8) write(to, word);
  if (bytes & 4) write(to + (bytes & 8), static_cast<uint32_t>(word));
  if (bytes & 2) write(to + (bytes & 12), static_cast<uint16_t>(word));
  if (bytes & 1) write(to + (bytes & 14), value);
}

}  // namespace weft
