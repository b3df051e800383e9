#include "tests/gc/test_heap.h"

#include <algorithm>

#include "objects/symbol.h"

namespace weft {
namespace {

std::byte* allocate_for_test(Heap& heap, Thread& thread, size_t size) {
  std::byte* memory = allocate_in_tlab(thread.tlab, size);
  return memory ? memory : heap.allocate_slow(thread, size);
}

}  // namespace

void HeapTest::start(size_t max_heap, int workers) {
  flags.MaxHeapSize = max_heap;
  flags.ParallelGCThreads = workers;
  flags.VerifyAfterGC = flags.VerifyMarking = true;
  is_concurrent_ |= flags.UseZGC;
  flags.UseParallelGC = !is_concurrent_;
  std::string error;
  heap_ = Heap::create(error);
  if (!heap_) fatal(error);
  special_offsets = {.mirror_class = 8,
                     .mirror_size = 16,
                     .loader_data = 8,
                     .referent = 8,
                     .discovered = 8 + reference_bytes,
                     .reference_next = 8 + 2 * reference_bytes,
                     .soft_timestamp = reference_size() - 8};
  boot_ = LoaderData::create(nullptr, false);
  boot_->pin();
  node_ = define_node_class(*boot_);
  mirror_ = define_class(*boot_, Shape::kMirror, kStaticField, {});
  byte_array_ = define_class(*boot_, Shape::kPrimitiveArray, array_base_offset(1), {});
  reference_array_ = define_class(*boot_, Shape::kReferenceArray, array_base_offset(reference_bytes), {});
  reference_array_->element_shift = static_cast<uint8_t>(std::countr_zero(reference_bytes));
}

void HeapTest::TearDown() {
  if (heap_) heap_->retire_tlab(self_);
  if (is_concurrent_) heap_.reset();
  LoaderData::for_each([](LoaderData& data) {
    data.unpin();
    data.marked = false;
  });
  LoaderData::free_unmarked();
  flags = original_flags_;
}

Class* HeapTest::define_class(LoaderData& loader, Shape shape, uint32_t size,
                              std::initializer_list<ReferenceRun> references) {
  auto* klass = static_cast<Class*>(loader.allocate(sizeof(Class), kClassAlignment));
  auto* runs = static_cast<ReferenceRun*>(loader.allocate((references.size() + 1) * sizeof(ReferenceRun)));
  *std::copy(references.begin(), references.end(), runs) = {kStaticField, 1};
  klass->name = intern("Test");
  klass->shape = shape;
  klass->instance_size = size;
  klass->references = {runs, references.size()};
  klass->static_references = {runs + references.size(), 1};
  klass->loader_data = &loader;
  return klass;
}

Ref HeapTest::try_instance(Thread& thread, const Class& klass) {
  std::byte* memory = allocate_for_test(*heap_, thread, klass.instance_size);
  return memory ? make_instance(memory, klass) : nullptr;
}

Ref HeapTest::try_array(Thread& thread, const Class& klass, size_t length) {
  std::byte* memory = allocate_for_test(*heap_, thread, array_size(klass, length));
  return memory ? make_array(memory, klass, static_cast<int32_t>(length)) : nullptr;
}

Ref HeapTest::node(int64_t number, const Class* klass) {
  Ref object = try_instance(self_, klass ? *klass : *node_);
  if (object) store_field<int64_t>(object, number_offset(), number);
  return object;
}

Ref HeapTest::reference_to(Shape shape, Ref object) {
  Rooted referent(self_, object);
  Ref reference =
      try_instance(self_, *define_class(*boot_, shape, reference_size(), {{special_offsets.reference_next, 1}}));
  store_field<Ref>(reference, special_offsets.referent, referent.get());
  return reference;
}

Ref HeapTest::mirror(Class& klass) {
  constexpr int32_t kSize = kStaticField + 8;
  Ref object = make_instance(allocate_for_test(*heap_, self_, kSize), *mirror_);
  store_field<int32_t>(object, special_offsets.mirror_size, kSize);
  store_field<int64_t>(object, special_offsets.mirror_class, reinterpret_cast<int64_t>(&klass));
  klass.mirror_root = klass.loader_data->add_root(object);
  return object;
}

Ref HeapTest::chain(int64_t length) {
  Rooted head(self_, nullptr);
  for (int64_t number = 0; number < length; ++number) {
    Ref link = node(number);
    store_field<Ref>(link, kLeft, head.get());
    head.set(link);
  }
  return head.get();
}

testing::AssertionResult HeapTest::is_chain(Ref head, int64_t length) {
  for (; head && number_of(head) == length - 1; --length) head = load_field<Ref>(head, kLeft);
  if (!head && length == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the chain breaks with " << length << " links to go";
}

}  // namespace weft
