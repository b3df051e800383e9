#include "gc/z/invariants.h"

#include <fmt/core.h>

#include <unordered_set>

#include "gc/verifier.h"
#include "objects/loader_data.h"
#include "objects/symbol.h"

namespace weft::z {
namespace {

class ColorChecker {
 public:
  ColorChecker(Layout& heap, const RegionsOfGeneration* marked) : heap_(heap), marked_(marked) {
    LoaderData::for_each([&](LoaderData& data) { loaders_.insert(&data); });
  }

  // Null after a fault.
  Ref read(Ref holder, size_t offset) {
    const auto* slot = address_in<ColoredRef>(holder, offset);
    if (*slot == ColoredRef::kNull || !fault.empty()) return nullptr;
    Ref target = nullptr;
    const char* problem = check_slot(slot, target);
    if (!problem) return target;
    fault = fmt::format("{}: {:#x} at offset {} of {}, a {}", problem, static_cast<uint64_t>(*slot), offset,
                        static_cast<void*>(holder), holder->klass()->name->view());
    return nullptr;
  }

  std::string fault;

 private:
  bool is_in_heap(Ref object) const {
    std::span<std::byte> memory = heap_.regions.memory();
    return bytes_of(object) >= memory.data() && bytes_of(object) < memory.data() + memory.size();
  }

  const char* check_slot(const ColoredRef* slot, Ref& target) {
    ColoredRef reference = *slot;
    constexpr uint64_t kBelowAddress = (kObjectAlignment << kColorBits) - 1;
    uint64_t low_bits = static_cast<uint64_t>(reference) & kBelowAddress;
    if (!std::has_single_bit(low_bits) || low_bits >> kColorBits || !is_in_heap(address_of(reference)))
      return "not a colored reference";
    bool is_bad = has_color(reference, colors->bad), has_young_color = has_color(reference, kYoungColors);
    if (is_bad && marked_ && has_color(reference, marked_->both_colors())) return "not healed by the marking";
    target = is_bad ? forward(reference) : address_of(reference);
    if (!is_in_heap(target)) return "forwarded out of the heap";
    const Region& region = heap_.regions.containing(target);
    if (region.kind == RegionKind::kFree || bytes_of(target) >= region.top.load_relaxed()) return "in free memory";
    if (!target->klass() || !loaders_.contains(target->klass()->loader_data)) return "no loaded class";
    // Only promotion takes an object out of the generation that its color names.
    if (has_young_color != is_young_at(target) && !(has_young_color && is_bad)) return "the wrong color";
    return has_young_color && is_old_at(slot) && !heap_.remembered.contains(slot) ? "not remembered" : nullptr;
  }

  Layout& heap_;
  const RegionsOfGeneration* marked_;
  std::unordered_set<const LoaderData*> loaders_;
};

}  // namespace

std::string find_colored_fault(Layout& heap, const RootSources& sources, const RegionsOfGeneration* marked) {
  ColorChecker checker(heap, marked);
  std::string unmarked = find_marking_fault(
      heap.regions, Roots(sources), [&](Ref object) { return marked && marked->snapshot.is_unmarked(object); },
      [&](const LoaderData& data) { return marked == &heap.old ? !data.is_live() : data.is_condemned(); },
      [&](Ref holder, size_t offset) { return checker.read(holder, offset); });
  return checker.fault.empty() ? unmarked : checker.fault;
}

}  // namespace weft::z
