#include "objects/method_profile.h"

#include "objects/loader_data.h"

namespace weft {
namespace {

Class* profiled_class(uint32_t word) { return reinterpret_cast<Class*>(uintptr_t{word & kClassMask}); }

}  // namespace

void TypeCounts::drop(uint32_t row) {
  for (; row < kClasses; ++row) {
    classes[row] = row + 1 < kClasses ? classes[row + 1] : nullptr;
    counts[row] = row + 1 < kClasses ? counts[row + 1] : 0;
  }
}

TypeCounts MethodProfile::types_at(uint32_t bci) const {
  TypeCounts types;
  types.others = count_at(bci + 2);
  types.saw_null = words()[bci + 2].load_relaxed() & kSawNull;
  for (uint32_t row = 0; row < TypeCounts::kClasses; ++row) {
    uint32_t word = words()[bci + row].load_relaxed();
    types.classes[row] = profiled_class(word);
    (types.classes[row] ? types.counts[row] : types.others) += word & kCountMask;
  }
  if (types.counts[1] > types.counts[0]) {
    std::swap(types.classes[0], types.classes[1]);
    std::swap(types.counts[0], types.counts[1]);
  }
  return types;
}

void MethodProfile::forget_dead_classes() {
  for (Shared<uint32_t>& word : std::span(words(), code_length)) {
    Class* klass = profiled_class(word.load_relaxed());
    if (klass && !klass->loader_data->is_live()) word.store_relaxed(0);
  }
}

}  // namespace weft
