#include "tests/runtime/classfile/class_builder.h"

#include "objects/reference_maps.h"
#include "runtime/classfile/type_checker.h"

namespace weft::classfile_test {

Blob table(const std::vector<Blob>& entries) {
  Blob result{U2{static_cast<uint32_t>(entries.size())}};
  for (const Blob& entry : entries) result += entry;
  return result;
}

ClassBuilder::ClassBuilder(const std::string& name, const std::string& super) {
  this_class_ = class_entry(name);
  if (!super.empty()) super_class_ = class_entry(super);
}

U2 ClassBuilder::constant(ConstantTag tag, const Blob& body) {
  Blob entry{static_cast<int>(tag), body};
  auto [known, is_new] = known_constants_.try_emplace(entry.bytes, pool_length_);
  if (is_new) {
    pool_ += entry;
    pool_length_ += tag == ConstantTag::kLong || tag == ConstantTag::kDouble ? 2 : 1;
  }
  return {known->second};
}

U2 ClassBuilder::utf8(const std::string& text) {
  Blob body{U2{static_cast<uint32_t>(text.size())}};
  body.bytes.insert(body.bytes.end(), text.begin(), text.end());
  return constant(ConstantTag::kUtf8, body);
}

U2 ClassBuilder::name_and_type(const std::string& name, const std::string& descriptor) {
  return constant(ConstantTag::kNameAndType, {utf8(name), utf8(descriptor)});
}

U2 ClassBuilder::member(const std::string& holder, const std::string& name, const std::string& descriptor) {
  return constant(descriptor[0] == '(' ? ConstantTag::kMethodref : ConstantTag::kFieldref,
                  {class_entry(holder), name_and_type(name, descriptor)});
}

Blob ClassBuilder::code(const TestCode& code) {
  std::vector<Blob> handlers, inner = code.attributes;
  handlers.reserve(code.handlers.size());
  for (ExceptionHandler each : code.handlers)
    handlers.push_back({U2{each.start}, U2{each.end}, U2{each.handler}, U2{each.catch_type_index}});
  if (!code.frames.empty()) inner.push_back(attribute("StackMapTable", table(code.frames)));
  return attribute("Code", {U2{code.max_stack}, U2{code.max_locals}, U4{code.instructions.size()}, code.instructions,
                            table(handlers), table(inner)});
}

void ClassBuilder::add_field(uint16_t flags, const std::string& name, const std::string& descriptor,
                             const std::vector<Blob>& attributes) {
  fields_.push_back({U2{flags}, utf8(name), utf8(descriptor), table(attributes)});
}

void ClassBuilder::add_method(uint16_t flags, const std::string& name, const std::string& descriptor,
                              const std::vector<Blob>& attributes) {
  methods_.push_back({U2{flags}, utf8(name), utf8(descriptor), table(attributes)});
}

Blob ClassBuilder::build() const {
  return {U4{0xcafebabe}, U2{minor_version}, U2{major_version}, U2{pool_length_}, pool_,           U2{access_flags},
          this_class_,    super_class_,      table(interfaces), table(fields_),   table(methods_), table(attributes)};
}

TestLoader::TestLoader() : data_(*LoaderData::create(nullptr, false)) {
  ClassBuilder object("java/lang/Object", "");
  object.add_method(kAccProtected | kAccNative, "clone", "()Ljava/lang/Object;", {});
  define(object);
  define(ClassBuilder("java/lang/String"));
  define(ClassBuilder("java/lang/Throwable"));
  ClassBuilder runnable("java/lang/Runnable");
  runnable.access_flags = kAccInterface | kAccAbstract;
  define(runnable);
}

Class* TestLoader::define(const Blob& file, const ParseOptions& options) {
  ParsedClass parsed{};
  if (!parse_class(data_, files_.emplace_back(file.bytes), options, parsed, error_)) {
    files_.pop_back();
    return nullptr;
  }
  Class& klass = classes_.emplace_back();
  klass.access_flags = parsed.access_flags;
  klass.name = parsed.name;
  klass.pool = parsed.pool;
  klass.fields = parsed.fields;
  klass.methods = parsed.methods;
  klass.attributes = parsed.attributes;
  klass.major_version = parsed.major_version;
  klass.this_class_index = parsed.this_class_index;
  std::string name(klass.name->view());
  klass.package = &packages_[name.substr(0, name.rfind('/') + 1)];
  if (parsed.super_class_index) {
    auto super = by_name_.find(parsed.pool->class_name_at(parsed.super_class_index));
    klass.super = super == by_name_.end() ? &classes_.front() : super->second;
  }
  by_name_.try_emplace(name, &klass);
  return &klass;
}

std::string TestLoader::type_check(Class& klass) {
  auto find = [&](std::string_view name) -> Class* {
    requests.emplace_back(name);
    auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  };
  std::optional<TypeCheckFailure> failure = TypeChecker(klass, find).check_class();
  if (!failure) return {};
  return failure->kind == Rejection::kLoadingFailed ? "not found: " + requests.back() : failure->message;
}

std::string visited_slots(Method& method, int bci, uint32_t stack_depth) {
  std::vector<Slot> memory(method.max_stack + sizeof(InterpretedFrame) / sizeof(Slot) + method.max_locals);
  method.quick_code.store_relaxed(const_cast<uint8_t*>(method.code.data()));
  auto* frame = new (&memory[method.max_stack]) InterpretedFrame{&method, bci < 0 ? nullptr : method.code.data() + bci,
                                                                 nullptr, 0, static_cast<uint16_t>(stack_depth)};
  std::string visited;
  visit_frame_references(*frame, [&](Ref* root) {
    auto* slot = reinterpret_cast<Slot*>(root);
    if (!visited.empty()) visited += ' ';
    visited += slot > frame->stack() ? "L" + std::to_string(frame->locals() - slot)
                                     : "S" + std::to_string(frame->stack() - slot);
  });
  return visited;
}

}  // namespace weft::classfile_test
