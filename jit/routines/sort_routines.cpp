// Arrays.sort of ints, longs, floats and doubles. The library has already set NaN and -0.0 aside.
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "jit/routines/authoring.h"

namespace weft::jit {
namespace {

// The elements that a leaf sorts, and that one step partitions.
constexpr size_t kSortStep = kStep / 4;

// Pivots are drawn at random, so no input is slow. Every turn shortens the range, even if another thread is changing
// it.
template <typename T>
class Quicksort {
 public:
  Quicksort(const kernels::SortKernels<T>& steps, Ref array) : steps_(steps), array_(array) {}

  void run(size_t low, size_t high) {
    if (high - low > steps_.few) {
      if (is_one_run(low, high, std::less<>())) return;
      if (is_one_run(low, high, std::greater<>())) return reverse(low, high);
      random_ = __builtin_readcyclecounter();
    }
    sort(low, high);
  }

 private:
  T* at(size_t index) const { return elements_of<T>(array_) + index; }

  template <typename Order>
  bool is_one_run(size_t low, size_t high, Order order) {
    auto step = [&](size_t done, size_t count) {
      T* first = at(low + done);
      return static_cast<size_t>(std::is_sorted_until(first, first + count + 1, order) - first) - 1;
    };
    return search_in_steps(high - low - 1, step, array_) == high - low - 1;
  }

  void reverse(size_t low, size_t high) {
    auto step = [&](size_t done, size_t count) {
      std::swap_ranges(at(low + done), at(low + done + count), std::reverse_iterator(at(high - done)));
    };
    work_in_steps((high - low) / 2, step, array_);
  }

  void sort(size_t low, size_t high) {
    using Limits = std::numeric_limits<T>;
    while (high - low > steps_.few) {
      T pivot = choose_pivot(low, high);
      size_t split = std::min(partition(low, high, pivot), high - 1);
      if (split == low) {
        // Nothing is below the pivot, so all that equal it go to the front and are done.
        if (!(pivot < (Limits::has_infinity ? Limits::infinity() : Limits::max()))) return;
        T next = Limits::has_infinity ? static_cast<T>(std::nextafter(pivot, Limits::infinity())) : pivot + 1;
        low = std::max(partition(low, high, next), low + 1);
      } else if (split - low < high - split) {
        sort(std::exchange(low, split), split);
      } else {
        sort(split, std::exchange(high, split));
      }
    }
    if (high - low > 1) steps_.sort_few(at(low), high - low);
  }

  T choose_pivot(size_t low, size_t high) {
    auto draw = [&] {
      random_ = random_ * 6364136223846793005 + 1;
      return *at(low + ((random_ >> 32) * (high - low) >> 32));
    };
    if (high - low < 16 * steps_.few) {
      T a = draw(), b = draw();
      return std::max(std::min(a, b), std::min(std::max(a, b), draw()));
    }
    T sample[15];
    std::generate(std::begin(sample), std::end(sample), draw);
    steps_.sort_few(sample, std::size(sample));
    return sample[std::size(sample) / 2];
  }

  // A long range is done in pieces, whose small elements then change places with large ones from before.
  size_t partition(size_t low, size_t high, T pivot) {
    size_t split = low;
    while (low < high) {
      size_t count = high - low < 2 * kSortStep ? high - low : kSortStep;
      size_t below = steps_.partition(at(low), count, pivot), moved = std::min(below, low - split);
      std::swap_ranges(at(split), at(split + moved), at(low + below - moved));
      split += below, low += count;
      if ((work_ += count) >= kStep && try_pause(array_)) work_ = 0;
    }
    return split;
  }

  const kernels::SortKernels<T>& steps_;
  Ref array_;
  uint64_t random_ = 0;
  size_t work_ = 0;
};

// With a sorter, the library hands the parts of a long range to other threads.
template <typename T, kernels::SortKernels<T> kernels::CodingKernels::* kSteps>
Answer sort_range(Ref sorter, Ref array, int32_t /*depth*/, int32_t low, int32_t high) {
  if (!holds_units<T>(array, low, int64_t{high} - low) || (high - low > int32_t{kSortStep} && (sorter || !may_pause())))
    return kDeclined;
  Quicksort<T>(processor.coding->*kSteps, array).run(low, high);
  return {};
}

}  // namespace

void add_sort_routines(std::vector<Routine>& routines) {
  using kernels::CodingKernels;
  constexpr std::string_view kClass = "java/util/DualPivotQuicksort";
  routines.insert(routines.end(),
                  {
                      routine<sort_range<int32_t, &CodingKernels::sort_ints>>(
                          kClass, "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[IIII)V", {BasicType::kInt}),
                      routine<sort_range<int64_t, &CodingKernels::sort_longs>>(
                          kClass, "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[JIII)V", {BasicType::kLong}),
                      routine<sort_range<float, &CodingKernels::sort_floats>>(
                          kClass, "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[FIII)V", {BasicType::kFloat}),
                      routine<sort_range<double, &CodingKernels::sort_doubles>>(
                          kClass, "sort", "(Ljava/util/DualPivotQuicksort$Sorter;[DIII)V", {BasicType::kDouble}),
                  });
}

}  // namespace weft::jit
