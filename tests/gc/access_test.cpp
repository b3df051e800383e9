#include <array>
#include <cstring>
#include <numeric>

#include "tests/gc/test_heap.h"

namespace weft {
namespace {

using CopyBuffer = std::array<uint8_t, 256>;

CopyBuffer counting_buffer() {
  CopyBuffer buffer;
  std::iota(buffer.begin(), buffer.end(), 0);
  return buffer;
}

TEST(BulkAccess, CopyMatchesMemmoveAtEveryOverlap) {
  for (size_t bytes = 0; bytes <= 140; ++bytes) {
    for (size_t to = 0; to <= 100; ++to) {
      CopyBuffer actual = counting_buffer(), expected = actual;
      write_primitives(nullptr, reinterpret_cast<size_t>(&actual[to]), &actual[50], bytes);
      std::memmove(&expected[to], &expected[50], bytes);
      ASSERT_EQ(actual, expected) << bytes << " bytes to " << to;
    }
  }
}

TEST(BulkAccess, FillMatchesMemset) {
  for (size_t bytes = 0; bytes <= 70; ++bytes) {
    CopyBuffer actual = counting_buffer(), expected = actual;
    fill_primitives(nullptr, reinterpret_cast<size_t>(&actual[3]), bytes, 0xe7);
    std::memset(&expected[3], 0xe7, bytes);
    ASSERT_EQ(actual, expected) << bytes << " bytes";
  }
}

TEST(ValueAccess, NarrowsAndWidensByType) {
  alignas(8) std::array<uint8_t, 8> cell{};
  auto round_trip = [&](BasicType type, Slot value) {
    store_value(nullptr, reinterpret_cast<size_t>(cell.data()), type, value, true);
    return load_value(nullptr, reinterpret_cast<size_t>(cell.data()), type);
  };
  EXPECT_EQ(round_trip(BasicType::kBoolean, 2), 0U);
  EXPECT_EQ(from_slot<int32_t>(round_trip(BasicType::kByte, 0x1ff)), -1);
  EXPECT_EQ(from_slot<int32_t>(round_trip(BasicType::kChar, 0x1ffff)), 0xffff);
  EXPECT_EQ(from_slot<int32_t>(round_trip(BasicType::kShort, 0x18000)), -0x8000);
  EXPECT_EQ(from_slot<double>(round_trip(BasicType::kDouble, to_slot(-2.5))), -2.5);
}

using BarrierTest = HeapTest;

TEST_F(BarrierTest, EveryKindOfStoreIntoAnOldArrayIsRemembered) {
  start();
  Rooted copied(self_, references(1000)), cloned(self_, references(1000)), swapped(self_, references(1000));
  collect_full();
  Rooted young(self_, references(1000));
  for (int64_t i = 0; i < 1000; ++i) {
    Ref element = node(i);
    store_element<Ref>(young.get(), i, element);
  }
  copy_references(young.get(), 100, copied.get(), 200, 700);
  copy_object_body(young.get(), cloned.get());
  compare_and_exchange_field<Ref>(swapped.get(), element_offset<Ref>(999), nullptr, load_element<Ref>(young.get(), 5));
  young.set(nullptr);
  collect_young();
  for (int64_t i = 0; i < 700; ++i) ASSERT_EQ(number_of(load_element<Ref>(copied.get(), 200 + i)), 100 + i);
  for (int64_t i = 0; i < 1000; ++i) ASSERT_EQ(number_of(load_element<Ref>(cloned.get(), i)), i);
  EXPECT_EQ(load_element<Ref>(swapped.get(), 999), load_element<Ref>(cloned.get(), 5));
}

}  // namespace
}  // namespace weft
