#include "runtime/foreign/signatures.h"

#include <algorithm>

#include "runtime/interpreter/calls.h"
#include "runtime/loading/known.h"
#include "runtime/support/strings.h"
#include "threads/handles.h"

namespace weft {
namespace {

constexpr std::string_view kVmStorage = "jdk/internal/foreign/abi/VMStorage";
constinit KnownField<int8_t> storage_type(kVmStorage, "type");
constinit KnownField<int32_t> storage_index(kVmStorage, "indexOrOffset");
constinit KnownMethod method_type_descriptor("java/lang/invoke/MethodType", "toMethodDescriptorString",
                                             "()Ljava/lang/String;");

// X86_64Architecture.StorageType. The linker has no layout that travels in an x87 register.
enum StorageType : int8_t { kIntegerStorage = 0, kVectorStorage = 1, kStackStorage = 3, kPlaceholderStorage = 4 };

// `registers` has the processor's numbers of the integer registers, in the order of NativePlace.
NativePlace place_of_storage(Ref storage, std::initializer_list<uint32_t> registers) {
  auto index = static_cast<uint32_t>(storage_index.get(storage));
  switch (storage_type.get(storage)) {
    case kIntegerStorage: {
      const uint32_t* found = std::ranges::find(registers, index);
      WEFT_CHECK(found != registers.end());
      return {NativePlace::kInteger, static_cast<uint32_t>(found - registers.begin())};
    }
    case kVectorStorage: return {NativePlace::kVector, index};
    case kStackStorage: return {NativePlace::kStack, index / uint32_t{sizeof(Slot)}};
    // In the order of StubLocations.
    case kPlaceholderStorage: return {static_cast<NativePlace::Kind>(NativePlace::kFunction + index)};
    default: fatal("the foreign linker names an unknown kind of storage");
  }
}

}  // namespace

NativePlace argument_place(Ref storages, int32_t index) {
  return place_of_storage(load_element<Ref>(storages, index), {7, 6, 2, 1, 8, 9, 0});
}

std::vector<NativePlace> result_places(Ref storages) {
  std::vector<NativePlace> places(array_length(storages));
  for (size_t i = 0; i < places.size(); ++i) places[i] = place_of_storage(load_element<Ref>(storages, i), {0, 2});
  return places;
}

Result<std::string> descriptor_of_method_type(Thread& self, Ref method_type) {
  Rooted type(self, method_type);
  Method* describe = TRY(method_type_descriptor.get(self));
  return to_utf8(TRY(call<Ref>(self, *describe, type.get())));
}

}  // namespace weft
