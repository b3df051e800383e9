#include "jit/x86/linker.h"

#include <algorithm>
#include <cstring>

#include "base/check.h"
#include "base/units.h"

namespace weft::jit {
namespace {

constexpr uint8_t kShortJumpSize = 2;

// The multi-byte forms that the processor manuals recommend.
void fill_with_nops(uint8_t* start, size_t size) {
  constexpr size_t kLongest = 8;
  constexpr uint64_t kNops[kLongest] = {0x90, 0x9066, 0x001f0f, 0x00401f0f, 0x441f0f, 0x441f0f66, 0x801f0f, 0x841f0f};
  while (size > 0) {
    size_t length = std::min(size, kLongest);
    std::memcpy(start, &kNops[length - 1], length);
    start += length;
    size -= length;
  }
}

void write_jump(uint8_t* start, uint8_t size, Flag flag, int32_t distance) {
  auto code = static_cast<uint8_t>(flag);
  if (size == kShortJumpSize) {
    start[0] = flag == Flag::kAlways ? 0xeb : 0x70 | code;
    start[1] = static_cast<uint8_t>(distance);
    return;
  }
  start[0] = flag == Flag::kAlways ? 0xe9 : 0x0f;
  if (flag != Flag::kAlways) start[1] = 0x80 | code;
  std::memcpy(start + size - sizeof distance, &distance, sizeof distance);
}

}  // namespace

// Returns the number of bytes inserted.
uint32_t Linker::place_labels(bool settle_padding) {
  uint32_t inserted = 0;
  for (Item& item : items_) {
    uint32_t offset = item.at + inserted;
    if (item.kind == Kind::kLabel) offsets_[item.operand] = static_cast<int32_t>(offset);
    if (item.kind == Kind::kPadding && settle_padding)
      item.size = static_cast<uint8_t>(align_up(offset, item.operand) - offset);
    inserted += item.size;
  }
  return inserted;
}

// Everything starts at its longest and only shrinks, so a jump that is in reach once stays so.
void Linker::shorten_jumps() {
  place_labels(false);
  int64_t inserted = 0;
  for (Item& item : items_) {
    int64_t start = item.at + inserted;
    inserted += item.size;
    if (item.kind != Kind::kJump) continue;
    int64_t target = offsets_[item.operand];
    int64_t distance = target - start - (target > start ? item.size : kShortJumpSize);
    if (distance == static_cast<int8_t>(distance)) item.size = kShortJumpSize;
  }
}

size_t Linker::lay_out(size_t byte_count) {
  shorten_jumps();
  shorten_jumps();
  return byte_count + place_labels(true);
}

void Linker::copy_to(std::span<const uint8_t> bytes, std::byte* start) const {
  auto address_of = [](const void* pointer) { return static_cast<int32_t>(reinterpret_cast<uintptr_t>(pointer)); };
  auto* out = reinterpret_cast<uint8_t*>(start);
  uint32_t copied = 0;
  for (const Item& item : items_) {
    if (item.kind == Kind::kLabel) continue;
    out = std::copy(bytes.begin() + copied, bytes.begin() + item.at, out) + item.size;
    copied = item.at;
    if (item.kind == Kind::kPadding) {
      fill_with_nops(out - item.size, item.size);
      continue;
    }
    auto value = static_cast<int32_t>(item.operand);
    if (item.kind != Kind::kExternal) {
      WEFT_CHECK(offsets_[item.operand] != kUnbound);
      value = address_of(start) + offsets_[item.operand];
    }
    if (item.kind != Kind::kAbsolute) value -= address_of(out);
    if (item.kind == Kind::kJump)
      write_jump(out - item.size, item.size, item.flag, value);
    else
      std::memcpy(out - sizeof value, &value, sizeof value);
  }
  std::copy(bytes.begin() + copied, bytes.end(), out);
}

}  // namespace weft::jit
