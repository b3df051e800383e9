// The steps of a quicksort, with no branch on an element. Needs lanes.h, kVectorBytes and distribute().

template <typename T>
class Sorter {
 public:
  static constexpr SortKernels<T> kernels() { return {8 * kLanes, sort_few, partition}; }

 private:
  static constexpr size_t kLanes = kVectorBytes / sizeof(T);
  using V = Lanes<T, kLanes>;

  // Orders each element with the one whose index differs in the bits of kFlip.
  template <size_t kFlip, size_t kCount>
  [[gnu::always_inline]] static void order_pairs(V (&vectors)[kCount]) {
    auto partners = [](V vector) { return permuted(vector, [](size_t lane) { return lane ^ kFlip % kLanes; }); };
    repeat<kCount>([&](auto i) {
      constexpr size_t kOther = i ^ kFlip / kLanes;
      if constexpr (i <= kOther) {
        V own = vectors[i], other = partners(vectors[kOther]);
        V smaller = own < other ? own : other, larger = own > other ? own : other;
        if constexpr (i < kOther) {
          vectors[i] = smaller;
          vectors[kOther] = partners(larger);
        } else {
          vectors[i] =
              pick<kLanes>(smaller, larger, [](size_t lane) { return lane < (lane ^ kFlip) ? lane : lane + kLanes; });
        }
      }
    });
  }

  // Batcher's bitonic network. The spare lanes hold the largest value.
  template <size_t kCount>
  static void sort_vectors(T* elements, size_t count) {
    using Limits = std::numeric_limits<T>;
    V vectors[kCount];
    repeat<kCount>([&](auto i) { vectors[i] = V{} + (Limits::has_infinity ? Limits::infinity() : Limits::max()); });
    std::memcpy(vectors, elements, count * sizeof(T));
    repeat<std::countr_zero(kCount * kLanes)>([&](auto level) {
      constexpr size_t kRun = size_t{2} << level;
      order_pairs<kRun - 1>(vectors);
      repeat<level>([&](auto step) { order_pairs<(kRun / 4 >> step)>(vectors); });
    });
    std::memcpy(elements, vectors, count * sizeof(T));
  }

  static void sort_few(T* elements, size_t count) {
    if (count <= 2 * kLanes) return sort_vectors<2>(elements, count);
    count <= 4 * kLanes ? sort_vectors<4>(elements, count) : sort_vectors<8>(elements, count);
  }

  // Setting a batch aside at each end leaves two gaps, into which the small and the large elements go. The next batch
  // comes from beside the narrower gap, so both have room for all of it.
  static size_t partition(T* elements, size_t count, T pivot) {
    constexpr size_t kVectors = 4, kBatch = kVectors * kLanes;
    T aside[3 * kBatch];
    T *small = elements, *large = elements + count, *unread = small + kBatch, *unread_end = large - kBatch;
    auto place = [&](V vector) {
      size_t below = distribute(vector, vector < pivot, small, large);
      small += below;
      large -= kLanes - below;
    };
    std::memcpy(aside, elements, kBatch * sizeof(T));
    std::memcpy(aside + kBatch, unread_end, kBatch * sizeof(T));
    while (static_cast<size_t>(unread_end - unread) >= kBatch) {
      bool is_from_front = unread - small <= large - unread_end;
      const T* batch = is_from_front ? std::exchange(unread, unread + kBatch) : unread_end -= kBatch;
      V vectors[kVectors];
      repeat<kVectors>([&](auto i) { vectors[i] = load<V>(batch + i * kLanes); });
      repeat<kVectors>([&](auto i) { place(vectors[i]); });
    }
    // Now the gaps are one. A batch is set aside behind what is unread, so reading past that stays within the range.
    size_t left = static_cast<size_t>(large - small);
    std::memcpy(aside + 2 * kBatch, unread, kBatch * sizeof(T));
    while (left % kLanes != 0) {
      T element = *small = large[-1] = aside[--left];
      small += element < pivot;
      large -= !(element < pivot);
    }
    for (size_t i = 0; i < left; i += kLanes) place(load<V>(aside + i));
    return static_cast<size_t>(small - elements);
  }
};
