// Class files whose damage is kept to one method's code, limits, handlers and stack maps, with the lengths around
// them mended, so that nearly every input gets past the parser.
#include <algorithm>
#include <random>

#include "stress/fuzz/inputs/fuzzed_class.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace weft {
namespace {

// From the first instruction back to the fields of a Code attribute (JVMS 4.7.3).
constexpr ptrdiff_t kToCodeLength = 4, kToMaxStack = 8, kToAttributeLength = 12;

struct DamagedPart {
  Bytes bytes;
  std::vector<const uint8_t*> lengths;  // The 32-bit lengths that include it. With none, it keeps its size.
};

DamagedPart choose_part(const Method& method, std::minstd_rand& random) {
  const uint8_t* code = method.code.data();
  std::optional<Bytes> frames = method.code_attributes.find(*method.pool, "StackMapTable");
  uint32_t choice = random() % 16;
  if (choice == 0) return {{code - kToMaxStack, 4}, {}};
  if (choice == 1) return {{method.attributes.table - 6, 6}, {}};  // Flags, name and descriptor.
  if (choice < 4 && !method.handlers.empty()) return {{code + method.code.size() + 2, 8 * method.handlers.size()}, {}};
  if (choice < 8 && frames && !frames->empty()) return {*frames, {frames->data() - 4, code - kToAttributeLength}};
  if (choice < 12) return {method.code, {}};
  return {method.code, {code - kToCodeLength, code - kToAttributeLength}};
}

size_t damage_method(uint8_t* data, size_t size, size_t max_size, std::minstd_rand& random) {
  const std::vector<uint8_t> file(data, data + size);
  FuzzedClass subject(file);
  const Class* klass = subject.parsed();
  const Method* method = klass && !klass->methods.empty() ? &klass->methods[random() % klass->methods.size()] : nullptr;
  if (!method || method->code.empty() || size > max_size || random() % 16 == 0)
    return LLVMFuzzerMutate(data, size, max_size);

  DamagedPart part = choose_part(*method, random);
  const size_t start = part.bytes.data() - file.data(), old_size = part.bytes.size();
  const size_t room = old_size + (part.lengths.empty() ? 0 : std::min<size_t>(max_size - size, 64));
  const size_t new_size = LLVMFuzzerMutate(data + start, old_size, room);
  if (part.lengths.empty()) return size;
  std::copy(file.data() + start + old_size, file.data() + size, data + start + new_size);
  for (const uint8_t* length : part.lengths) {
    const size_t mended = read_u32(length) + new_size - old_size;
    for (int i = 0; i < 4; ++i) data[length - file.data() + i] = static_cast<uint8_t>(mended >> (24 - 8 * i));
  }
  return size + new_size - old_size;
}

}  // namespace
}  // namespace weft

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  std::minstd_rand random(seed);
  return weft::damage_method(data, size, max_size, random);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  weft::FuzzedClass({data, size}).verify_and_analyse();
  return 0;
}
