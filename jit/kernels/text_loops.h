// Searching, comparing, copying and hashing. Needs lanes.h and kVectorBytes.

inline constexpr bool kHasMasks = kVectorBytes == 64;

// kCount elements in memory, or if it is partial only the first `count`, with zeros read in place of the others.
template <size_t kCount, bool kIsPartial = false>
struct Run {
  size_t count = kCount;

  template <typename T>
  [[gnu::always_inline]] Lanes<T, kCount> read(const T* address) const {
    constexpr size_t kBytes = kCount * sizeof(T);
    if constexpr (!kIsPartial) {
      return load<Lanes<T, kCount>>(address);
    } else if constexpr (kBytes == 64) {
      return _mm512_maskz_loadu_epi8(mask_of<T>(), address);
    } else if constexpr (kBytes == 32) {
      return _mm256_maskz_loadu_epi8(mask_of<T>(), address);
    } else {
      return _mm_maskz_loadu_epi8(mask_of<T>(), address);
    }
  }

  template <typename T>
  [[gnu::always_inline]] void write(T* address, Lanes<T, kCount> lanes) const {
    if constexpr (!kIsPartial) {
      store(address, lanes);
    } else if constexpr (sizeof lanes == 64) {
      _mm512_mask_storeu_epi8(address, mask_of<T>(), lanes);
    } else {
      _mm256_mask_storeu_epi8(address, mask_of<T>(), lanes);
    }
  }

  template <typename T>
  [[gnu::always_inline]] uint64_t mask_of() const {
    return (uint64_t{1} << count * sizeof(T)) - 1;
  }
};

// Covers `count` elements with runs of kRun, of which the last may overlap the one before. Fewer take a partial run, or
// shorter ones. step(run, start) returns the lane at which to stop, or the number of lanes to go on.
template <size_t kRun, typename Step>
[[gnu::always_inline]] inline size_t sweep(size_t count, Step step) {
  if (count < kRun) {
    if constexpr (kHasMasks) {
      return std::min(step(Run<kRun, true>{count}, 0), count);
    } else if constexpr (kRun > 1) {
      return sweep<kRun / 2>(count, step);
    }
    return 0;
  }
  for (size_t start = 0; start < count - kRun; start += kRun) {
    if (size_t stop = step(Run<kRun>(), start); stop < kRun) return start + stop;
  }
  return count - kRun + step(Run<kRun>(), count - kRun);
}

template <typename T>
size_t mismatch(const uint8_t* a, const T* b, size_t count) {
  return sweep<kVectorBytes / sizeof(T)>(
      count, [=](auto run, size_t i) { return first_true(converted<T>(run.read(a + i)) != run.read(b + i)); });
}

inline size_t find_negative(const uint8_t* bytes, size_t count) {
  return sweep<kVectorBytes>(count, [=](auto run, size_t i) { return first_true(run.read(bytes + i) > 0x7f); });
}

template <typename T>
size_t find(const T* text, size_t count, T wanted) {
  return sweep<kVectorBytes / sizeof(T)>(count,
                                         [=](auto run, size_t i) { return first_true(run.read(text + i) == wanted); });
}

template <typename T>
size_t find_pair(const T* text, size_t count, T first, T last, size_t distance) {
  return sweep<kVectorBytes / sizeof(T)>(count, [=](auto run, size_t i) {
    return first_true((run.read(text + i) == first) & (run.read(text + i + distance) == last));
  });
}

inline void widen(const uint8_t* from, uint16_t* to, size_t count) {
  sweep<kVectorBytes / 2>(count, [=](auto run, size_t i) {
    run.write(to + i, converted<uint16_t>(run.read(from + i)));
    return run.count;
  });
}

// Reads a char once to test and to copy it, as the source may be changing.
inline size_t narrow(const uint16_t* from, uint8_t* to, size_t count, uint16_t largest) {
  return sweep<kVectorBytes / 2>(count, [=](auto run, size_t i) {
    auto chars = run.read(from + i);
    auto bytes = converted<uint8_t>(chars);
    size_t fitting = first_true(chars > largest);
    if (fitting >= run.count) [[likely]] {
      run.write(to + i, bytes);
    } else {
      for (size_t lane = 0; lane < fitting; ++lane) to[i + lane] = bytes[lane];
    }
    return fitting;
  });
}

// 31^64, 31^63, ... 1, and then room for a vector to read on.
inline constexpr size_t kMostTerms = 64;
inline constexpr auto kHashWeights = [] {
  std::array<uint32_t, kMostTerms + 17> weights = {};
  weights[kMostTerms] = 1;
  for (size_t i = kMostTerms; i > 0; --i) weights[i - 1] = weights[i] * 31;
  return weights;
}();

// Takes as many groups of kCount runs as there are. Each lane has a hash of its own until the end.
template <size_t kCount, typename Run, typename T>
[[gnu::always_inline]] inline void hash_groups(Run run, uint32_t& hash, const T*& elements, size_t& count) {
  using V = decltype(converted<uint32_t>(run.read(elements)));
  size_t group = run.count * kCount;
  if (count < group) return;
  const uint32_t* weights = &kHashWeights[kMostTerms - group];
  V sums[kCount] = {}, total = {};
  do {
    hash *= weights[0];
    repeat<kCount>(
        [&](auto i) { sums[i] = sums[i] * weights[0] + converted<uint32_t>(run.read(elements + i * run.count)); });
    count -= group, elements += group;
  } while (count > 0 && count >= group);
  repeat<kCount>([&](auto i) { total += sums[i] * load<V>(weights + 1 + i * run.count); });
  hash += __builtin_reduce_add(total);
}

template <typename T>
uint32_t hash_elements(uint32_t hash, const T* elements, size_t count) {
  constexpr size_t kLanes = kVectorBytes / 4;
  hash_groups<4>(Run<kLanes>(), hash, elements, count);
  hash_groups<1>(Run<kLanes>(), hash, elements, count);
  if constexpr (kHasMasks) {
    hash_groups<1>(Run<kLanes, true>{count}, hash, elements, count);
  } else {
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t i = 0; i < count; ++i) hash = hash * 31 + static_cast<uint32_t>(elements[i]);
  }
  return hash;
}

constexpr TextKernels text_kernels() {
  return {mismatch<uint8_t>,
          mismatch<uint16_t>,
          find_negative,
          find<uint8_t>,
          find<uint16_t>,
          find_pair<uint8_t>,
          find_pair<uint16_t>,
          widen,
          narrow,
          hash_elements<uint8_t>,
          hash_elements<int8_t>,
          hash_elements<uint16_t>,
          hash_elements<int16_t>,
          hash_elements<int32_t>};
}
