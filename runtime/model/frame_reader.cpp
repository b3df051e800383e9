#include "runtime/model/frame_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "jit/frontend/flow_analysis.h"
#include "objects/bytecodes.h"
#include "objects/descriptor.h"
#include "runtime/loading/class_loading.h"
#include "runtime/observation/observer.h"
#include "runtime/support/backtrace.h"
#include "threads/stack_walk.h"

namespace weft::model {
namespace {

// The type of each slot; kVoid for the second slot of a long or a double, which holds anything.
using SlotTypes = std::vector<BasicType>;

void push_type(SlotTypes& types, BasicType type) {
  if (type != BasicType::kVoid) types.push_back(type);
  if (slots_of(type) == 2) types.push_back(BasicType::kVoid);
}

void apply_to_stack(const Method& method, uint32_t bci, SlotTypes& stack) {
  Opcode opcode = opcode_at(method.code, bci);
  if (!is_shuffle(opcode)) {
    StackEffect effect = stack_effect_at(*method.pool, method.code, bci);
    stack.resize(stack.size() - effect.popped_slots);
    return push_type(stack, effect.result);
  }
  StackShuffle shuffle = shuffle_of(opcode);
  SlotTypes taken(stack.end() - shuffle.pops, stack.end());
  stack.resize(stack.size() - shuffle.pops);
  for (char digit : std::string_view(shuffle.pushes)) stack.push_back(taken[digit - '0']);
}

}  // namespace

bool FrameReader::is_machinery_method(const Method& method) {
  constexpr std::string_view kClasses[] = {
      "java/lang/Class",   "java/lang/ClassLoader", "java/lang/ClassValue",    "java/lang/Module",
      "java/lang/Runtime", "java/io/PrintStream",   "java/util/ServiceLoader", "java/lang/invoke/VarHandle",
  };
  // How much the last four do depends on the locale, and on where files are.
  constexpr std::string_view kPrefixes[] = {"jdk/internal/ref/", "jdk/internal/loader/", "java/util/Locale",
                                            "java/util/ResourceBundle", "sun/util/locale/"};
  std::string_view holder = method.holder->name->view();
  if (std::ranges::count(kClasses, holder) != 0) return !method.name->view().ends_with("Fence");
  if (std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return holder.starts_with(prefix); })) return true;
  // The exceptions are what a linked handle runs.
  return holder.starts_with("java/lang/invoke/") && !holder.starts_with("java/lang/invoke/VarHandle") &&
         !holder.ends_with("$ArrayAccessor") && !method.force_inline && method.name->view() != "allocateInstance";
}

struct FrameReader::Shape {
  explicit Shape(const Method& method) : flow(method), is_loaded(method.max_locals) {
    std::vector<uint32_t> waiting;
    auto reach = [&](uint32_t bci, const SlotTypes& stack) {
      if (stacks.try_emplace(bci, stack).second) waiting.push_back(bci);
    };
    reach(0, {});
    for (const ExceptionHandler& handler : method.handlers) reach(handler.handler, {BasicType::kReference});
    while (!waiting.empty()) {
      uint32_t bci = waiting.back();
      waiting.pop_back();
      if (auto local = local_access_at(method.code, bci); local && local->is_load()) is_loaded[local->index] = true;
      SlotTypes stack = stacks[bci];
      apply_to_stack(method, bci, stack);
      for_each_jump_target(method.code, bci, [&](uint32_t target) { reach(target, stack); });
      if (falls_through(opcode_at(method.code, bci))) reach(bci + instruction_length(method.code, bci), stack);
    }
  }

  jit::FlowAnalysis flow;
  std::vector<bool> is_loaded;                     // A counter that is only ever incremented cannot matter.
  std::unordered_map<uint32_t, SlotTypes> stacks;  // Before each instruction.
};

FrameReader::FrameReader(ObjectNames& names) : names_(names) {}
FrameReader::~FrameReader() = default;

const FrameReader::Shape& FrameReader::shape_of(Thread& self, const Method& method) {
  std::unique_ptr<Shape>& shape = shapes_[&method];
  if (shape) return *shape;
  names_.name_of(self, method.holder->mirror());  // So the method stays loaded.
  return *(shape = std::make_unique<Shape>(method));
}

void FrameReader::visit_frame(Thread& self, InterpretedFrame& frame, ValueVisitor visit) {
  const Method& method = *frame.method;
  auto add = [&](Slot slot, BasicType type) {
    if (type != BasicType::kVoid) visit(slot, type);
  };
  auto add_all = [&](const Slot* first, const SlotTypes& types, size_t count) {
    for (size_t i = 0; i < count; ++i) add(*(first - i), types[i]);
  };
  add(to_slot(&method) << 16 | frame.bci(), BasicType::kLong);
  add(to_slot(frame.locked), BasicType::kReference);
  if (!frame.pc) {
    SlotTypes arguments(method.is_static() ? 0 : 1, BasicType::kReference);
    for_each_parameter(method.descriptor->view(),
                       [&](std::string_view each) { push_type(arguments, basic_type_of(each[0])); });
    return add_all(frame.locals(), arguments, arguments.size());
  }
  const Shape& shape = shape_of(self, method);
  for (uint32_t local = 0; local < method.max_locals; ++local) {
    if (shape.is_loaded[local] && shape.flow.is_live(frame.bci(), local))
      add(*(frame.locals() - local), shape.flow.type_of_local(frame.bci(), local));
  }
  add_all(frame.stack(), shape.stacks.at(frame.bci()), frame.stack_depth);
}

void FrameReader::for_each_value(Thread& self, ValueVisitor visit) {
  visit(to_slot(self.pending_exception), BasicType::kReference);
  for (FrameIterator frames(self.last_frame); !frames.done(); frames.next())
    visit_frame(self, *frames.link().interpreted(), visit);
}

uint64_t FrameReader::fingerprint(Thread& self) {
  uint64_t hash = 0;
  for_each_value(self, [&](Slot slot, BasicType type) {
    hash = mix(hash, type == BasicType::kReference ? names_.name_of(self, from_slot<Ref>(slot)) : bits_of(slot, type));
  });
  return hash;
}

const Method& caller_of_newest_method(Thread& self) {
  return *caller_of(self.last_frame.interpreted()).interpreted()->method;
}

bool is_library_method(const Method& method) { return method.holder->loader_data == &boot_loader_data(); }

bool FrameReader::is_in_machinery(Thread& self) {
  for (FrameIterator frames(self.last_frame); !frames.done(); frames.next()) {
    const Method& method = *frames.link().interpreted()->method;
    if (method.is_hidden) continue;
    if (!is_library_method(method)) return false;
    if (is_machinery_(method)) return true;
  }
  return false;
}

bool is_called_by_application(Thread& self, std::string_view class_name) {
  FrameIterator frames(self.last_frame);
  for (frames.next(); !frames.done(); frames.next()) {
    const Method& method = *frames.link().interpreted()->method;
    if (!method.is_hidden && method.holder->name->view() != class_name) return !is_library_method(method);
  }
  return false;
}

std::string source_position(const Method& method, uint32_t bci) {
  std::string_view file = source_file_of(*method.holder);
  int line = method.line_at(bci);
  if (file.empty() || line < 0) return fmt::format("{}.{}", short_class_name(*method.holder), method.name->view());
  return fmt::format("{}:{}", file, line);
}

std::string current_source_position(Thread& self) {
  std::string in_library;
  for (FrameIterator frames(self.last_frame); !frames.done(); frames.next()) {
    const InterpretedFrame& frame = *frames.link().interpreted();
    const Method& method = *frame.method;
    if (method.is_hidden || !frame.pc) continue;
    if (!is_library_method(method)) {
      std::string position = source_position(method, frame.bci());
      return in_library.empty() ? position : fmt::format("{} ({})", position, in_library);
    }
    std::string_view holder = method.holder->name->view();
    if (in_library.empty() && !holder.starts_with("java/lang/invoke/") && !holder.starts_with("jdk/internal/"))
      in_library = source_position(method, frame.bci());
  }
  return in_library.empty() ? "its end" : in_library;
}

}  // namespace weft::model
