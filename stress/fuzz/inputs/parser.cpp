// Any bytes as a class file. What the parser accepts is then read as the VM reads it later, without checks.
#include "base/check.h"
#include "objects/descriptor.h"
#include "stress/fuzz/inputs/fuzzed_class.h"

namespace weft {
namespace {

void read_constant(const ConstantPool& pool, uint32_t index) {
  using enum ConstantTag;
  switch (pool.tag_at(index)) {
    case kUtf8: WEFT_CHECK(pool.symbol_at(index)->view() == pool.utf8_at(index)); return;
    case kClass: WEFT_CHECK(!pool.class_name_at(index).empty()); return;
    case kInvokeDynamic: WEFT_CHECK(pool.first_at(index) < pool.bootstrap_methods.size()); [[fallthrough]];
    case kMethodref:
    case kInterfaceMethodref: {
      std::string_view descriptor = pool.utf8_at(pool.descriptor_index_of(index));
      WEFT_CHECK(for_each_parameter(descriptor, [](std::string_view) {}).end() == descriptor.end());
      return;
    }
    case kDynamic: WEFT_CHECK(pool.first_at(index) < pool.bootstrap_methods.size()); [[fallthrough]];
    case kFieldref: WEFT_CHECK(slots_of(basic_type_of(pool.utf8_at(pool.descriptor_index_of(index))[0])) > 0); return;
    default: return;
  }
}

void read_class(const Class& klass, Bytes file) {
  const ConstantPool& pool = *klass.pool;
  for (uint32_t index = 1; index < pool.length; ++index) read_constant(pool, index);
  auto read_attributes = [&](Attributes attributes) {
    attributes.for_each(pool, [&](std::string_view, Bytes body) { WEFT_CHECK(body.end() <= file.end()); });
  };
  read_attributes(klass.attributes);
  for (const Field& field : klass.fields) read_attributes(field.attributes);
  for (const Method& method : klass.methods) {
    read_attributes(method.attributes);
    read_attributes(method.code_attributes);
    method.line_at(0);
  }
}

}  // namespace
}  // namespace weft

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  weft::FuzzedClass subject({data, size});
  if (const weft::Class* klass = subject.parsed()) weft::read_class(*klass, {data, size});
  subject.verify_and_analyse();
  return 0;
}
