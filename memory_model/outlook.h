// What each thread may still do to each location, from each of its nodes. The less that is, the more states are alike
// and the more moves commute.
//
// It is read off the behaviours that are known, and so may say too little. A search then misses executions, but invents
// none; and one that ends with its outlook still true has missed nothing.
#pragma once

#include <vector>

#include "memory_model/behaviours.h"

namespace weft::model {

class Outlook {
 public:
  // Locations may share a bit, which only makes the outlook vaguer.
  using Locations = __uint128_t;

  // With that of the threads that it may start.
  struct Future {
    bool operator==(const Future&) const = default;
    void operator|=(const Future& other);

    Locations plain_loads = 0, weak_accesses = 0, volatile_accesses = 0, reads = 0, stores = 0;
    bool has_acquire_fence = false;
  };

  // Any thread may do anything.
  Outlook() = default;
  explicit Outlook(const Behaviours& behaviours);

  const Future& from(NodeId node) const { return node < futures_.size() ? futures_[node] : kAnything; }
  // All of them for a location that is not known.
  Locations bit_of(Location location) const { return is_known(location) ? places_[location].bit : kAll; }
  // Whether its value can still matter, to threads that may read `reads`.
  bool matters(Location location, Locations reads) const {
    return !is_known(location) || places_[location].is_judged || (places_[location].bit & reads) != 0;
  }
  // Whether all that this says holds in an outlook that was made later.
  bool is_confirmed_by(const Outlook& later) const;

 private:
  struct Place {
    Locations bit = 0;
    bool is_judged = false;
  };

  static constexpr Locations kAll = ~Locations{0};
  static const Future kAnything;

  bool is_known(Location location) const { return location < places_.size() && places_[location].bit != 0; }
  Future future_of(const Action& action, const Program& program);

  std::vector<Future> futures_;
  std::vector<Place> places_;
  uint32_t bits_given_ = 0;
};

}  // namespace weft::model
