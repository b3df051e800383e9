// The collector's bits in an object's header. An evacuated object keeps its class, so its region still parses; its
// lock word has moved to the copy, and gives way to the copy's address.
#pragma once

#include <atomic>

#include "gc/encoding.h"

namespace weft::g1 {

inline constexpr uint32_t kMaxAge = 15;

class Header {
 public:
  // Pairs with the release in install(): whoever learns of a copy sees it whole.
  static Header of(Ref object) { return Header(word_of(object).load(std::memory_order_acquire)); }

  // Replaces `expected` in `object`, or returns false with the header that another worker has put there.
  bool install(Ref object, Header& expected) const {
    return word_of(object).compare_exchange_strong(expected.bits_, bits_, std::memory_order_acq_rel,
                                                   std::memory_order_acquire);
  }
  // Relaxed: no other thread is looking.
  void write(Ref object) const { word_of(object).store(bits_, std::memory_order_relaxed); }

  const Class& klass() const { return *reinterpret_cast<const Class*>(bits_ & kClassMask); }
  uint32_t age() const { return bits_ >> kAgeShift & kMaxAge; }
  Header older() const { return Header(bits_ + (uint64_t{age() < kMaxAge} << kAgeShift)); }

  // Reached in this pause: either copied or left in place.
  bool is_claimed() const { return bits_ & (kCopied | kLeftInPlace); }
  bool is_left_in_place() const { return bits_ & kLeftInPlace; }
  // Of a claimed `object`.
  Ref location(Ref object) const { return bits_ & kCopied ? decode(static_cast<NarrowRef>(bits_ >> 32)) : object; }
  Header copied_to(Ref copy) const {
    return Header(static_cast<uint64_t>(encode(copy)) << 32 | (bits_ & kClassMask) | kCopied);
  }
  Header left_in_place() const { return Header(bits_ | kLeftInPlace); }
  Header unclaimed() const { return Header(bits_ & ~kLeftInPlace); }

 private:
  // Bit 3 is kFillerClassWord.
  static constexpr uint64_t kCopied = 1, kLeftInPlace = 2;
  static constexpr int kAgeShift = 4;

  explicit Header(uint64_t bits) : bits_(bits) {}
  static std::atomic_ref<uint64_t> word_of(Ref object) { return std::atomic_ref(*address_in<uint64_t>(object, 0)); }

  uint64_t bits_;
};

}  // namespace weft::g1
