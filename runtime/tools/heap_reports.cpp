#include "runtime/tools/heap_reports.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "gc/reachable_objects.h"
#include "runtime/loading/modules.h"
#include "runtime/management/pools.h"
#include "threads/handshake.h"

namespace weft {
namespace {

struct HistogramRow {
  size_t instances = 0, bytes = 0;
  std::string name;
};

std::vector<HistogramRow> count_instances() {
  std::unordered_map<const Class*, HistogramRow> by_class;
  ReachableObjects(*the_heap).for_each([&](Ref object) {
    HistogramRow& row = by_class[object->klass()];
    row.instances++;
    row.bytes += object_size(object, *object->klass());
  });
  std::vector<HistogramRow> rows;
  for (auto& [klass, row] : by_class) {
    const Module& module = module_of(*klass);
    row.name = klass->external_name();
    if (module.is_named()) row.name += fmt::format(" ({}{})", module.name, module.version ? "@" + *module.version : "");
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

std::string describe_heap() {
  const PoolSizes sizes = present_pool_sizes();
  const PoolSize heap = sizes[kEdenPool] + sizes[kSurvivorPool] + sizes[kOldPool];
  std::string text = fmt::format(" {}   total reserved {}K, committed {}K, used {}K\n", heap_names().heap,
                                 the_heap->max_bytes() / kKiB, heap.committed / kKiB, heap.used / kKiB);
  for (MemoryPool pool : existing_pools()) {
    text += fmt::format("{:<22} used {}K, committed {}K\n",
                        fmt::format("{}{}", is_heap_pool(pool) ? "  " : " ", heap_names().pools[pool]),
                        sizes[pool].used / kKiB, sizes[pool].committed / kKiB);
  }
  return text;
}

std::string format_class_histogram(Thread& self, bool collects_first) {
  if (collects_first) the_heap->collect(self, CollectionCause::kExplicit);
  std::vector<HistogramRow> rows;
  at_safepoint(self, "GC_HeapInspection", [&] { rows = count_instances(); });

  SafeRegion safe(self);
  std::sort(rows.begin(), rows.end(), [](const HistogramRow& a, const HistogramRow& b) {
    return std::tie(b.bytes, a.name) < std::tie(a.bytes, b.name);
  });
  std::string text = fmt::format(" num     #instances         #bytes  class name (module)\n{:-<55}\n", "");
  HistogramRow total;
  for (size_t i = 0; i < rows.size(); i++) {
    text += fmt::format("{:4}: {:13} {:14}  {}\n", i + 1, rows[i].instances, rows[i].bytes, rows[i].name);
    total.instances += rows[i].instances;
    total.bytes += rows[i].bytes;
  }
  return text + fmt::format("Total {:13} {:14}\n", total.instances, total.bytes);
}

}  // namespace weft
