// Searching, comparing, copying and hashing. Needs lanes.h and kVectorBytes.

// Covers `count` units with runs of kRun, of which the last may overlap the one before, or with shorter runs if there
// are fewer. step(run, start) returns the place in its run at which to stop, or `run` to go on.
template <size_t kRun, typename Step>
[[gnu::always_inline]] inline size_t sweep(size_t count, Step step) {
  if (count < kRun) {
    if constexpr (kRun > 1) return sweep<kRun / 2>(count, step);
    return 0;
  }
  constexpr std::integral_constant<size_t, kRun> kLength;
  for (size_t start = 0; start < count - kRun; start += kRun) {
    if (size_t stop = step(kLength, start); stop < kRun) return start + stop;
  }
  return count - kRun + step(kLength, count - kRun);
}

template <typename T>
size_t mismatch(const uint8_t* a, const T* b, size_t count) {
  return sweep<kVectorBytes / sizeof(T)>(count, [=](auto run, size_t i) {
    return first_true(converted<T>(load<Lanes<uint8_t, run>>(a + i)) != load<Lanes<T, run>>(b + i));
  });
}

inline size_t find_negative(const uint8_t* bytes, size_t count) {
  return sweep<kVectorBytes>(count, [=](auto run, size_t i) { return first_true(load<Lanes<int8_t, run>>(bytes + i) < 0); });
}

template <typename T>
size_t find_pair(const T* text, size_t count, T first, T last, size_t distance) {
  return sweep<kVectorBytes / sizeof(T)>(count, [=](auto run, size_t i) {
    return first_true((load<Lanes<T, run>>(text + i) == first) & (load<Lanes<T, run>>(text + i + distance) == last));
  });
}

inline void widen(const uint8_t* from, uint16_t* to, size_t count) {
  sweep<kVectorBytes / 2>(count, [=](auto run, size_t i) -> size_t {
    store(to + i, converted<uint16_t>(load<Lanes<uint8_t, run>>(from + i)));
    return run;
  });
}

// Reads a char once to test and to copy it, as the source may be changing.
inline size_t narrow(const uint16_t* from, uint8_t* to, size_t count, uint16_t largest) {
  return sweep<kVectorBytes / 2>(count, [=](auto run, size_t i) -> size_t {
    auto chars = load<Lanes<uint16_t, run>>(from + i);
    auto bytes = converted<uint8_t>(chars);
    size_t fitting = first_true(chars > largest);
    if (fitting == run) [[likely]] {
      store(to + i, bytes);
    } else {
      for (size_t lane = 0; lane < fitting; ++lane) to[i + lane] = bytes[lane];
    }
    return fitting;
  });
}

// 31^64, 31^63, ... 1.
inline constexpr auto kHashWeights = [] {
  std::array<uint32_t, 65> weights = {};
  weights.back() = 1;
  for (size_t i = weights.size() - 1; i > 0; --i) weights[i - 1] = weights[i] * 31;
  return weights;
}();

// Takes as many groups of kCount vectors of kLanes elements as there are. Each lane has a hash of its own until the end.
template <size_t kLanes, size_t kCount, typename T>
[[gnu::always_inline]] inline void hash_groups(uint32_t& hash, const T*& elements, size_t& count) {
  using V = Lanes<uint32_t, kLanes>;
  constexpr size_t kGroup = kLanes * kCount;
  if (count < kGroup) return;
  const uint32_t* weights = &kHashWeights.back() - kGroup;
  V sums[kCount] = {}, total = {};
  for (; count >= kGroup; count -= kGroup, elements += kGroup) {
    hash *= weights[0];
    repeat<kCount>([&](auto i) {
      sums[i] = sums[i] * weights[0] + converted<uint32_t>(load<Lanes<T, kLanes>>(elements + i * kLanes));
    });
  }
  repeat<kCount>([&](auto i) { total += sums[i] * load<V>(weights + 1 + i * kLanes); });
  hash += __builtin_reduce_add(total);
}

template <typename T>
uint32_t hash_elements(uint32_t hash, const T* elements, size_t count) {
  hash_groups<kVectorBytes / 4, 4>(hash, elements, count);
  hash_groups<std::min<size_t>(kVectorBytes / 4, 8), 1>(hash, elements, count);
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < count; ++i) hash = hash * 31 + static_cast<uint32_t>(elements[i]);
  return hash;
}

constexpr TextKernels text_kernels() {
  return {mismatch<uint8_t>,      mismatch<uint16_t>,    find_negative,           find_pair<uint8_t>,
          find_pair<uint16_t>,    widen,                 narrow,                  hash_elements<uint8_t>,
          hash_elements<int8_t>,  hash_elements<uint16_t>, hash_elements<int16_t>, hash_elements<int32_t>};
}
