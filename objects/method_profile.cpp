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

std::string_view name_of(Trap trap) {
  constexpr std::string_view kNames[] = {"unlinked", "unreached",     "failed check", "wrong type",  "slow path",
                                         "hoisted",  "hoisted aside", "exception",    "initialized", "interpret"};
  return kNames[static_cast<int>(trap)];
}

TypeCounts MethodProfile::types_at(uint32_t bci) const {
  TypeCounts types;
  types.others = count_at(bci, TypeCounts::kClasses);
  types.saw_null = words_at(bci)[TypeCounts::kClasses].load_relaxed() & kSawNull;
  uint32_t used = 0;
  for (const Word& entry : std::span(words_at(bci), TypeCounts::kClasses)) {
    uint32_t word = entry.load_relaxed(), count = word & kCountMask;
    if (!profiled_class(word)) {
      types.others += count;
      continue;
    }
    uint32_t row = used++;
    for (; row > 0 && types.counts[row - 1] < count; --row) {
      types.classes[row] = types.classes[row - 1];
      types.counts[row] = types.counts[row - 1];
    }
    types.classes[row] = profiled_class(word);
    types.counts[row] = count;
  }
  return types;
}

void MethodProfile::forget_dead_classes() {
  for (Word& word : std::span(words_at(0), words_at(code_length))) {
    Class* klass = profiled_class(word.load_relaxed());
    if (klass && !klass->loader_data->is_live()) word.store_relaxed(0);
  }
}

}  // namespace weft
