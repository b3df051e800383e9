// Vectors of any width. Like the *_loops.h files, this is included once for each level of the instruction set, inside
// that level's namespace and `target` attribute and after prelude.h, so it has no guard and includes nothing.

template <typename T, size_t kCount>
using Lanes [[gnu::vector_size(kCount * sizeof(T))]] = T;

using Block = Lanes<uint64_t, 2>;

template <typename V>
inline constexpr size_t kLanesIn = sizeof(V) / sizeof(V{}[0]);

template <typename V>
[[gnu::always_inline]] inline V load(const void* address) {
  V value;
  __builtin_memcpy(&value, address, sizeof value);
  return value;
}

template <typename V>
[[gnu::always_inline]] inline void store(void* address, V value) {
  __builtin_memcpy(address, &value, sizeof value);
}

// The same bits, in lanes of type T.
template <typename T, typename V>
[[gnu::always_inline]] inline auto as_lanes(V value) {
  return __builtin_bit_cast(Lanes<T, sizeof(V) / sizeof(T)>, value);
}

// Each lane's value, as a T.
template <typename T, typename V>
[[gnu::always_inline]] inline auto converted(V value) {
  return __builtin_convertvector(value, Lanes<T, kLanesIn<V>>);
}

template <size_t... kIndex, typename Body>
[[gnu::always_inline]] inline void repeat_over(std::index_sequence<kIndex...>, Body& body) {
  [[clang::always_inline]] (body(std::integral_constant<size_t, kIndex>()), ...);
}

// A loop whose index is a constant in each turn.
template <size_t kCount, typename Body>
[[gnu::always_inline]] inline void repeat([[maybe_unused]] Body body) {
  if constexpr (kCount > 0) repeat_over(std::make_index_sequence<kCount>(), body);
}

template <typename Source, typename V, size_t... kIndex>
[[gnu::always_inline]] inline auto pick_over(std::index_sequence<kIndex...>, V low, V high) {
  return __builtin_shufflevector(low, high, Source()(kIndex)...);
}

// Lane i of the result is lane source(i) of `low` followed by `high`. `source` captures nothing.
template <size_t kCount, typename V, typename Source>
[[gnu::always_inline]] inline auto pick(V low, V high, Source /*source*/) {
  return pick_over<Source>(std::make_index_sequence<kCount>(), low, high);
}

template <typename V, typename Source>
[[gnu::always_inline]] inline V permuted(V value, Source source) {
  return pick<kLanesIn<V>>(value, value, source);
}

// Of each group of that many bytes.
template <size_t kGroup, typename V>
[[gnu::always_inline]] inline V reverse_bytes(V value) {
  return __builtin_bit_cast(V, permuted(as_lanes<uint8_t>(value), [](size_t i) { return i ^ (kGroup - 1); }));
}

// Copies of the block, side by side.
template <typename V>
[[gnu::always_inline]] inline V spread(Block block) {
  return __builtin_bit_cast(V, pick<sizeof(V) / 8>(block, block, [](size_t i) { return i % 2; }));
}

// The block, and then zeros.
template <typename V>
[[gnu::always_inline]] inline V padded(Block block) {
  return __builtin_bit_cast(V, pick<sizeof(V) / 8>(block, Block{}, [](size_t i) { return i < 2 ? i : 2; }));
}

template <size_t kIndex, typename V>
[[gnu::always_inline]] inline Block block_at(V blocks) {
  return pick<2>(as_lanes<uint64_t>(blocks), as_lanes<uint64_t>(blocks), [](size_t i) { return 2 * kIndex + i; });
}

// The first lane in which a comparison holds, or the number of lanes.
template <typename V>
[[gnu::always_inline]] inline size_t first_true(V holds) {
  constexpr size_t kLaneBytes = sizeof holds[0];
  if constexpr (sizeof(V) <= 8) {
    uint64_t bits = 0;
    store(&bits, holds);
    return bits ? static_cast<size_t>(std::countr_zero(bits)) / 8 / kLaneBytes : kLanesIn<V>;
  } else {
    uint64_t bits = 0;
    if constexpr (sizeof(V) == 16) bits = static_cast<uint32_t>(_mm_movemask_epi8(holds));
    if constexpr (sizeof(V) == 32) bits = static_cast<uint32_t>(_mm256_movemask_epi8(holds));
    if constexpr (sizeof(V) == 64) bits = _mm512_movepi8_mask(holds);
    return bits ? static_cast<size_t>(std::countr_zero(bits)) / kLaneBytes : kLanesIn<V>;
  }
}
