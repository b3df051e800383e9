// BigInteger's shifts, and its multiplications on 64-bit limbs. Its callers have checked every length. A magnitude is
// an int array with the most significant word first; limbs have the least significant first.
#include <algorithm>
#include <memory>

#include "jit/routines/authoring.h"

namespace weft::jit {
namespace {

using Limb = uint64_t;
using DoubleLimb = unsigned __int128;

// Not initialised.
class Limbs {
 public:
  explicit Limbs(size_t count) : count_(count) {
    if (count > kOnStack) data_ = (on_heap_ = std::make_unique_for_overwrite<Limb[]>(count)).get();
  }
  Limbs(Ref magnitude, int32_t words) : Limbs(static_cast<size_t>(words + 1) / 2) {
    const uint32_t* word = elements_of<uint32_t>(magnitude) + words;
    for (int32_t i = 0; i < words / 2; ++i, word -= 2) data_[i] = Limb{word[-2]} << 32 | word[-1];
    if (words % 2 != 0) data_[words / 2] = word[-1];
  }
  Limbs(const Limbs&) = delete;

  size_t size() const { return count_; }
  Limb* data() const { return data_; }

 private:
  static constexpr size_t kOnStack = 128;

  Limb on_stack_[kOnStack];
  std::unique_ptr<Limb[]> on_heap_;
  Limb* data_ = on_stack_;
  size_t count_;
};

Ref store_magnitude(const Limb* limbs, Ref magnitude, int32_t words) {
  uint32_t* word = elements_of<uint32_t>(magnitude) + words;
  for (int32_t i = 0; i < words / 2; ++i, word -= 2) {
    word[-1] = static_cast<uint32_t>(limbs[i]);
    word[-2] = static_cast<uint32_t>(limbs[i] >> 32);
  }
  if (words % 2 != 0) word[-1] = static_cast<uint32_t>(limbs[words / 2]);
  return magnitude;
}

// A sum of products, three limbs wide. Adding to it is one multiplication and one chain of carries.
class Column {
 public:
  void add(DoubleLimb value) { high_ += __builtin_add_overflow(low_, value, &low_); }
  // a[0] * b[0] + a[1] * b[-1] + ...
  void add_products(const Limb* a, const Limb* b, size_t count) {
#pragma clang loop unroll_count(2)
    for (size_t i = 0; i < count; ++i) add(DoubleLimb{a[i]} * *(b - i));
  }
  void add_doubled(const Column& other) {
    add(other.low_);
    add(other.low_);
    high_ += 2 * other.high_;
  }
  Limb lowest() const { return static_cast<Limb>(low_); }
  Limb shift_out() {
    Limb limb = lowest();
    low_ = low_ >> 64 | DoubleLimb{high_} << 64;
    high_ = 0;
    return limb;
  }

 private:
  DoubleLimb low_ = 0;
  Limb high_ = 0;
};

// Adds the terms of a * b that have weight `k`.
[[gnu::always_inline]] inline void add_terms(Column& column, const Limbs& a, const Limbs& b, size_t k) {
  size_t first = k < b.size() ? 0 : k - b.size() + 1, end = std::min(k + 1, a.size());
  if (&a != &b) return column.add_products(a.data() + first, b.data() + (k - first), end - first);
  Column half;
  half.add_products(a.data() + first, a.data() + (k - first), (end - first) / 2);
  column.add_doubled(half);
  if (k % 2 == 0) column.add(DoubleLimb{a.data()[k / 2]} * a.data()[k / 2]);
}

Ref store_product(const Limbs& a, const Limbs& b, Ref magnitude, int32_t words) {
  Limbs product(a.size() + b.size());
  Column column;
  for (size_t k = 0; k < product.size(); ++k) {
    add_terms(column, a, b, k);
    product.data()[k] = column.shift_out();
  }
  return store_magnitude(product.data(), magnitude, words);
}

Ref multiply_to_length(Ref x, int32_t x_words, Ref y, int32_t y_words, Ref product) {
  // The library splits a product unless one factor is short, and then the other can have any length.
  if (int64_t{x_words} * y_words > int64_t{8 * kStep}) return nullptr;
  return store_product(Limbs(x, x_words), Limbs(y, y_words), product, x_words + y_words);
}

Ref square_to_length(Ref x, int32_t words, Ref square, int32_t square_words) {
  if (int64_t{words} * words > int64_t{8 * kStep}) return nullptr;
  Limbs a(x, words);
  return store_product(a, a, square, square_words);
}

// a * b / 2^(32 * words) modulo `modulus`, where `inverse` * modulus is -1 modulo 2^64. Each of the low columns gets
// the multiple of the modulus that clears it, and the high columns are the result, give or take one modulus.
Ref store_montgomery_product(const Limbs& a, const Limbs& b, Ref modulus, int32_t words, Limb inverse, Ref result) {
  Limbs n(modulus, words), factors(n.size());
  size_t size = n.size();
  Limb* m = factors.data();
  Column column;
  for (size_t k = 0; k < size; ++k) {
    add_terms(column, a, b, k);
    column.add_products(m, n.data() + k, k);
    m[k] = column.lowest() * inverse;
    column.add(DoubleLimb{m[k]} * n.data()[0]);
    column.shift_out();
  }
  for (size_t k = 0; k < size; ++k) {
    add_terms(column, a, b, size + k);
    column.add_products(m + k + 1, n.data() + size - 1, size - k - 1);
    m[k] = column.shift_out();
  }
  auto is_below_modulus = [&] {
    size_t i = size - 1;
    while (i > 0 && m[i] == n.data()[i]) --i;
    return m[i] < n.data()[i];
  };
  for (Limb carry = column.lowest(); carry != 0 || !is_below_modulus();) {
    unsigned long long borrow = 0;
    for (size_t i = 0; i < size; ++i) m[i] = __builtin_subcll(m[i], n.data()[i], borrow, &borrow);
    carry -= borrow;
  }
  return store_magnitude(m, result, words);
}

Ref montgomery_multiply(Ref a, Ref b, Ref modulus, int32_t words, Limb inverse, Ref result) {
  return store_montgomery_product(Limbs(a, words), Limbs(b, words), modulus, words, inverse, result);
}

Ref montgomery_square(Ref a, Ref modulus, int32_t words, Limb inverse, Ref result) {
  Limbs limbs(a, words);
  return store_montgomery_product(limbs, limbs, modulus, words, inverse, result);
}

// Within one array the words move by at most one place, and if they do the last must go first.
Answer shift_words(Ref target, Ref source, int32_t target_start, uint32_t bits, int32_t words) {
  if (bits < 1 || bits > 31 || !holds_units<int32_t>(source, 0, int64_t{words} + 1) ||
      !holds_units<int32_t>(target, target_start, words))
    return kDeclined;
  auto step = [&](size_t done, size_t count) {
    size_t first = target_start > 0 ? words - done - count : done;
    processor.coding->shift_words(elements_of<uint32_t>(source) + first,
                                  elements_of<uint32_t>(target) + target_start + first, count, bits);
  };
  return work_in_steps(words, step, source, target) ? Answer() : kDeclined;
}

Answer shift_words_right(Ref target, Ref source, int32_t target_start, uint32_t bits, int32_t words) {
  return shift_words(target, source, target_start, 32 - bits, words);
}

}  // namespace

void add_big_integer_routines(std::vector<Routine>& routines) {
  constexpr std::string_view kClass = "java/math/BigInteger";
  constexpr Routine::Traits kInts = {BasicType::kInt};
  routines.insert(routines.end(),
                  {
                      routine<multiply_to_length>(kClass, "implMultiplyToLen", "([II[II[I)[I", kInts),
                      routine<square_to_length>(kClass, "implSquareToLen", "([II[II)[I", kInts),
                      routine<montgomery_multiply>(kClass, "implMontgomeryMultiply", "([I[I[IIJ[I)[I", kInts),
                      routine<montgomery_square>(kClass, "implMontgomerySquare", "([I[IIJ[I)[I", kInts),
                  });
  if (!processor.coding) return;
  routines.push_back(routine<shift_words>(kClass, "shiftLeftImplWorker", "([I[IIII)V", kInts));
  routines.push_back(routine<shift_words_right>(kClass, "shiftRightImplWorker", "([I[IIII)V", kInts));
}

}  // namespace weft::jit
