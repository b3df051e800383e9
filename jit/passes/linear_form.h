// An int as a constant plus multiples of a few values, all modulo 2^32.
//
// Two valid indices differ by less than 2^31. So if their forms differ only in the constant, that is their distance.
#pragma once

#include <array>
#include <optional>

#include "jit/ir/graph.h"

namespace weft::jit {

class LinearForm {
 public:
  explicit LinearForm(const Node* value);

  // What `other` is more than this, if that is a small constant.
  std::optional<int32_t> distance_to(const LinearForm& other) const;

 private:
  struct Term {
    uint32_t id = 0, factor = 0;

    auto operator<=>(const Term&) const = default;
  };

  bool add(const Node* value, uint32_t factor, int depth);

  std::array<Term, 4> terms_;  // Sorted. An unused one is all zeros.
  uint32_t constant_ = 0;
};

}  // namespace weft::jit
