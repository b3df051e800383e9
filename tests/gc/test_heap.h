// A heap with hand-made classes, for tests that run without Java.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <memory>

#include "base/flags.h"
#include "gc/access.h"
#include "gc/g1/g1_heap.h"
#include "objects/loader_data.h"
#include "threads/attach.h"
#include "threads/handles.h"

namespace weft {

// The fields of a node, and of a mirror's statics.
inline constexpr uint32_t kLeft = 8, kStaticField = 24;
// These two depend on the width of a reference, as does the size of a Reference.
inline uint32_t right_offset() { return kLeft + reference_bytes; }
inline uint32_t number_offset() { return kLeft + 2 * reference_bytes; }
inline uint32_t reference_size() { return 16 + 4 * reference_bytes; }

class HeapTest : public testing::Test {
 protected:
  // Set any other flags first. Every collection is verified.
  void start(size_t max_heap = 32 * kMiB, int workers = 4);
  void TearDown() override;

  Class* define_class(LoaderData& loader, Shape shape, uint32_t size, std::initializer_list<ReferenceRun> references);
  Class* define_node_class(LoaderData& loader) {
    return define_class(loader, Shape::kPlain, number_offset() + 8, {{kLeft, 2}});
  }

  // Null when the heap is exhausted.
  Ref try_instance(Thread& thread, const Class& klass);
  Ref try_array(Thread& thread, const Class& klass, size_t length);
  Ref node(int64_t number, const Class* klass = nullptr);
  Ref references(size_t length) { return try_array(self_, *reference_array_, length); }
  Ref bytes(size_t length) { return try_array(self_, *byte_array_, length); }
  Ref reference_to(Shape shape, Ref object);
  // With one static reference. The class's loader holds it.
  Ref mirror(Class& klass);
  // Nodes numbered from `length` - 1 down to 0, linked through kLeft.
  Ref chain(int64_t length);

  static int64_t number_of(Ref node) { return load_field<int64_t>(node, number_offset()); }
  static testing::AssertionResult is_chain(Ref head, int64_t length);
  g1::G1Heap& g1_heap() const { return static_cast<g1::G1Heap&>(*heap_); }
  RegionKind kind_of(Ref object) const { return g1_heap().regions().containing(object).kind; }
  size_t region_size() const { return g1_heap().regions().region_size(); }
  g1::EvacuationResult collect_young() { return g1_heap().collect_young(self_); }
  void collect_full() { heap_->collect(self_, CollectionCause::kExplicit); }

  const Flags original_flags_ = flags;
  bool is_concurrent_ = false;  // Set before start(). Otherwise only what a test asks for is collected.
  AttachedThread attached_;
  Thread& self_ = attached_;
  std::unique_ptr<Heap> heap_;
  LoaderData* boot_ = nullptr;
  Class *node_ = nullptr, *reference_array_ = nullptr, *byte_array_ = nullptr, *mirror_ = nullptr;
};

}  // namespace weft
