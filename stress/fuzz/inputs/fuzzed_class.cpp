#include "stress/fuzz/inputs/fuzzed_class.h"

#include <algorithm>

#include "base/check.h"
#include "objects/line_numbers.h"
#include "objects/reference_maps.h"
#include "runtime/classfile/null_message.h"
#include "runtime/classfile/type_checker.h"

namespace weft {
namespace {

// Locals count up from 0, and operands down from -1.
std::vector<ptrdiff_t> slots_with_references(Method& method, uint32_t bci, uint32_t stack_depth) {
  // Only the header is read, so the slots around it need not exist.
  InterpretedFrame frame{&method, &method.code[bci], nullptr, 0, static_cast<uint16_t>(stack_depth)};
  std::vector<ptrdiff_t> slots;
  visit_frame_references(frame, [&](Ref* root) {
    auto* slot = reinterpret_cast<Slot*>(root);
    slots.push_back(slot > frame.stack() ? frame.locals() - slot : slot - frame.stack() - 1);
    WEFT_CHECK(slots.back() < method.max_locals && -slots.back() <= method.max_stack);
  });
  return slots;
}

// Runs each analysis at every instruction that control can reach, and returns which those are.
std::vector<bool> analyse_reachable_code(Method& method) {
  method.quick_code.store_relaxed(const_cast<uint8_t*>(method.code.data()));
  std::vector<bool> is_reached(method.code.size());
  const std::vector<int> lines = lines_by_offset(method);
  std::vector<uint32_t> waiting;
  auto reach = [&](uint32_t bci) {
    WEFT_CHECK(bci < method.code.size());
    if (!is_reached[bci]) waiting.push_back(bci);
    is_reached[bci] = true;
  };
  reach(0);
  // A null message costs a pass over the method.
  for (int messages_left = 24; !waiting.empty();) {
    uint32_t bci = waiting.back();
    waiting.pop_back();
    WEFT_CHECK(checked_instruction_length(method.code, bci) == instruction_length(method.code, bci));
    slots_with_references(method, bci, 0);
    if (messages_left > 0 && describe_null_pointer(method, bci)) --messages_left;
    WEFT_CHECK(method.line_at(bci) == lines[bci]);
    for (const ExceptionHandler& entry : method.handlers) {
      if (bci >= entry.start && bci < entry.end) reach(entry.handler);
    }
    for_each_jump_target(method.code, bci, reach);
    if (falls_through(opcode_at(method.code, bci))) reach(bci + instruction_length(method.code, bci));
  }
  return is_reached;
}

}  // namespace

FuzzedClass::FuzzedClass(Bytes file) : data_(*LoaderData::create(nullptr, false)) {
  ParsedClass parsed{};
  ParseError error;
  is_parsed_ = parse_class(data_, file, {.name = {}, .is_privileged = true, .preview_enabled = true}, parsed, error);
  if (!is_parsed_) {
    WEFT_CHECK(!error.message.empty());
    return;
  }
  field_.access_flags = method_.access_flags = kAccProtected;
  field_.name = intern("modCount");
  field_.descriptor = intern("I");
  method_.name = intern("clone");
  method_.descriptor = intern("()Ljava/lang/Object;");

  class_.access_flags = parsed.access_flags;
  class_.name = parsed.name;
  class_.pool = parsed.pool;
  class_.fields = parsed.fields;
  class_.methods = parsed.methods;
  class_.attributes = parsed.attributes;
  class_.major_version = parsed.major_version;
  class_.this_class_index = parsed.this_class_index;
  class_.package = &own_package_;
  // A loader would not get as far as linking a class without these.
  if (parsed.super_class_index) {
    class_.super = find(parsed.pool->class_name_at(parsed.super_class_index));
    is_parsed_ = class_.super && class_.super != &class_ && class_.super->super != &class_ &&
                 class_.name->view() != "java/lang/Object";
    if (is_parsed_) class_.super->access_flags = kAccPublic;
  }
  for (uint32_t i = 0; i < parsed.interface_count(); ++i) {
    if (Class* found = find(parsed.pool->class_name_at(parsed.interface_index(i)))) interfaces_.push_back(found);
  }
  class_.interfaces = interfaces_;
}

FuzzedClass::~FuzzedClass() {
  data_.marked.store(false, std::memory_order_relaxed);  // There is one thread.
  LoaderData::free_unmarked();
}

Class* FuzzedClass::find(std::string_view name) {
  if (name == class_.name->view()) return &class_;
  if (name.find("Missing") != std::string_view::npos) return nullptr;
  if (auto known = made_up_.find(name); known != made_up_.end()) return &known->second;
  Class& made = made_up_[std::string(name)];
  made.name = intern(data_, name);
  made.package = &other_package_;
  made.fields = {&field_, 1};
  made.methods = {&method_, 1};
  if (name == "java/lang/Object") return &made;
  bool is_exception = name.ends_with("Exception") || name.ends_with("Error");
  made.super = find(is_exception ? "java/lang/Throwable" : "java/lang/Object");
  if (!is_exception && name != "java/lang/Throwable") made.access_flags = kAccInterface | kAccAbstract;
  return &made;
}

// In the order of verify_class.
void FuzzedClass::verify_and_analyse() {
  if (!is_parsed_) return;
  auto find_class = [&](std::string_view name) { return find(name); };
  bool has_stack_maps = class_.major_version >= 50 && !TypeChecker(class_, find_class).check_class();
  if (!has_stack_maps) {
    if (class_.major_version > 50 || !passes_type_inference(*this)) return;
    inline_subroutines();
  }
  for (Method& method : class_.methods) {
    if (method.code.empty()) continue;
    std::vector<bool> is_reached = analyse_reachable_code(method);
    if (has_stack_maps) compare_with_stack_maps(method, is_reached);
  }
}

void FuzzedClass::inline_subroutines() {
  for (Method& method : class_.methods) {
    if (!has_subroutines(method)) continue;
    std::optional<InlinedCode> result = copy_subroutines(method);
    if (!result) {
      method.code = {};
      continue;
    }
    InlinedCode& inlined = inlined_.emplace_back(std::move(*result));
    method.code = inlined.code;
    method.handlers = inlined.handlers;
    method.inlined_lines = inlined.lines;
    method.code_attributes = {};
    WEFT_CHECK(!has_subroutines(method));
  }
}

// The maps are inferred and the frames declared, so each checks the other: whatever a frame lets the code use as a
// reference the collector must visit, and whatever it lets it use as a number the collector must not.
void FuzzedClass::compare_with_stack_maps(Method& method, const std::vector<bool>& is_reached) {
  auto find_class = [&](std::string_view name) { return find(name); };
  TypeSystem types(class_, find_class);
  std::vector<VerificationType> arguments;
  if (!method.is_static()) arguments.push_back(types.current());
  for (VerificationType parameter : types.signature(read_u16(method.attributes.table - 2)).parameters) {
    arguments.push_back(parameter);
    if (parameter.is_wide()) arguments.emplace_back(VerificationType::kSecondHalf);
  }
  StackMapTable table(types);
  WEFT_CHECK(
      !table.read(method, std::vector<uint8_t>(method.code.size(), kInstructionStart | kNewInstruction), arguments));
  for (const StackMapTable::Frame& frame : table.frames()) {
    if (!is_reached[frame.offset]) continue;
    std::vector<ptrdiff_t> visited = slots_with_references(method, frame.offset, frame.stack.count);
    std::sort(visited.begin(), visited.end());
    auto agrees = [&](ptrdiff_t slot, VerificationType type) {
      return type == VerificationType::kTop ||
             type.is_reference() == std::binary_search(visited.begin(), visited.end(), slot);
    };
    for (uint32_t i = 0; i < frame.locals.count; ++i) WEFT_CHECK(agrees(i, table.type_at(frame.locals, i)));
    for (uint32_t i = 0; i < frame.stack.count; ++i)
      WEFT_CHECK(agrees(-1 - ptrdiff_t{i}, table.type_at(frame.stack, i)));
  }
}

}  // namespace weft
