// Programs and their tests match this text, so it is HotSpot's in its oddities too: what counts as a parameter, how
// deep an expression is spelled out, and which class names are shortened.
#include "runtime/classfile/null_message.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "objects/bytecodes.h"
#include "objects/descriptor.h"
#include "objects/type_names.h"

namespace weft {
namespace {

// Which instruction pushed each operand, before each instruction up to the one that failed.
class OperandSources {
 public:
  static constexpr uint16_t kUnknown = UINT16_MAX;

  OperandSources(const Method& method, uint32_t wanted) : method_(method), states_(method.code.size() + 1) {
    states_[0].is_reached = true;
    for (const ExceptionHandler& entry : method.handlers) states_[entry.handler] = {{kUnknown}, 0, true};
    // In code order, stopping early: what a loop does after the failure is not taken into account.
    for (bool reaches_more = true; reaches_more;) {
      reaches_more = false;
      for (uint32_t bci = 0; bci < method.code.size(); bci += instruction_length(method.code, bci)) {
        if (++steps_ > kMostSteps || (bci == wanted && states_[bci].is_reached)) return;
        if (states_[bci].is_reached) reaches_more |= flow_from(bci);
      }
    }
  }

  // `below_top` is 0 for the top slot.
  uint16_t source_of(uint32_t bci, uint32_t below_top) const {
    const std::vector<uint16_t>& stack = states_[bci].stack;
    return below_top < stack.size() ? stack[stack.size() - 1 - below_top] : kUnknown;
  }
  bool is_written(uint32_t bci, uint32_t local) const { return local >= 64 || (states_[bci].written >> local & 1); }

 private:
  // Of instructions passed and operands copied. Past it, a message may name no cause.
  static constexpr size_t kMostSteps = 4'000'000;

  struct State {
    std::vector<uint16_t> stack;
    uint64_t written = 0;
    bool is_reached = false;
  };

  bool flow_from(uint32_t bci) {
    State state = states_[bci];
    execute(bci, state);
    bool reaches_more = false;
    auto merge_into = [&](uint32_t target) {
      State& known = states_[target];
      steps_ += 1 + state.stack.size();
      if (steps_ > kMostSteps) return;
      reaches_more |= !known.is_reached;
      for (size_t i = 0; i < std::min(known.stack.size(), state.stack.size()); ++i) {
        if (known.stack[i] != state.stack[i]) state.stack[i] = kUnknown;
      }
      state.written |= known.written;
      known = state;
    };
    if (falls_through(opcode_at(method_.code, bci))) merge_into(bci + instruction_length(method_.code, bci));
    for_each_jump_target(method_.code, bci, merge_into);
    return reaches_more;
  }

  void execute(uint32_t bci, State& state) const {
    std::vector<uint16_t>& stack = state.stack;
    Opcode opcode = opcode_at(method_.code, bci);
    if (opcode == Opcode::kCheckCast) return;
    if (is_shuffle(opcode)) {
      StackShuffle shuffle = shuffle_of(opcode);
      uint16_t taken[4];
      std::copy(stack.end() - shuffle.pops, stack.end(), taken);
      stack.resize(stack.size() - shuffle.pops);
      for (const char* pushed = shuffle.pushes; *pushed; ++pushed) stack.push_back(taken[*pushed - '0']);
      return;
    }
    StackEffect effect = stack_effect_at(*method_.pool, method_.code, bci);
    stack.resize(stack.size() - effect.popped_slots);
    stack.insert(stack.end(), slots_of(effect.result), static_cast<uint16_t>(bci));
    std::optional<LocalAccess> access = local_access_at(method_.code, bci);
    if (access && access->is_store() && access->index < 64) state.written |= uint64_t{1} << access->index;
  }

  const Method& method_;
  std::vector<State> states_;
  size_t steps_ = 0;
};

class NullMessage {
 public:
  NullMessage(const Method& method, uint32_t bci)
      : method_(method), pool_(*method.pool), code_(method.code), bci_(bci) {}

  std::optional<std::string> compose() {
    std::string action = failed_action();
    if (action.empty()) return std::nullopt;
    sources_.emplace(method_, bci_);
    // The reference that was null is the deepest thing that the instruction takes.
    uint32_t below_top = stack_effect_at(pool_, code_, bci_).popped_slots - 1;
    std::string culprit = expression(bci_, below_top, kMostSelectors);
    if (culprit.empty()) return action;
    bool is_result = is_invoke(opcode_at(code_, sources_->source_of(bci_, below_top)));
    return fmt::format("{} because {}\"{}\" is null", action, is_result ? "the return value of " : "", culprit);
  }

 private:
  static constexpr int kMostSelectors = 5;

  std::string failed_action() const {
    using enum Opcode;
    constexpr const char* kElements[] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    Opcode opcode = opcode_at(code_, bci_);
    if (is_between(opcode, kIaload, kSaload))
      return fmt::format("Cannot load from {} array", kElements[opcode - kIaload]);
    if (is_between(opcode, kIastore, kSastore))
      return fmt::format("Cannot store to {} array", kElements[opcode - kIastore]);
    switch (opcode) {
      case kArrayLength: return "Cannot read the array length";
      case kAthrow: return "Cannot throw exception";
      case kMonitorEnter: return "Cannot enter synchronized block";
      case kMonitorExit: return "Cannot exit synchronized block";
      case kGetField: return fmt::format("Cannot read field \"{}\"", member_name(bci_));
      case kPutField: return fmt::format("Cannot assign field \"{}\"", member_name(bci_));
      case kInvokeVirtual:
      case kInvokeSpecial:
      case kInvokeInterface:
        return member_name(bci_) == "<init>" ? "" : fmt::format("Cannot invoke \"{}\"", callee(bci_));
      default: return {};
    }
  }

  // The source text of an operand of the instruction at `user`, or nothing.
  std::string expression(uint32_t user, uint32_t below_top, int selectors) {
    using enum Opcode;
    uint16_t bci = sources_->source_of(user, below_top);
    if (selectors == 0 || bci == OperandSources::kUnknown || --parts_left_ < 0) return {};
    std::optional<LocalAccess> access = local_access_at(code_, bci);
    if (access) return variable(bci, access->index, !sources_->is_written(user, access->index));
    Opcode opcode = opcode_at(code_, bci);
    if (is_between(opcode, kIconstM1, kIconst5)) return std::to_string(opcode - kIconst0);
    if (is_between(opcode, kInvokeVirtual, kInvokeInterface)) return callee(bci);
    switch (opcode) {
      case kAconstNull: return "null";
      case kBipush: return std::to_string(static_cast<int8_t>(code_[bci + 1]));
      case kSipush: return std::to_string(read_u16(&code_[bci + 1]));
      case kGetStatic: return qualified_member_name(bci);
      case kGetField: {
        std::string object = expression(bci, 0, selectors - 1);
        return fmt::format("{}{}{}", object, object.empty() ? "" : ".", member_name(bci));
      }
      case kIaload:
      case kAaload: {
        std::string array = expression(bci, 1, selectors - 1);
        std::string index = expression(bci, 0, selectors);
        return fmt::format("{}[{}]", array.empty() ? "<array>" : array, index.empty() ? "..." : index);
      }
      default: return {};
    }
  }

  std::string variable(uint32_t bci, uint32_t slot, bool is_unchanged) const {
    std::string_view declared;
    method_.code_attributes.for_each(pool_, [&](std::string_view attribute, Bytes body) {
      if (attribute != "LocalVariableTable") return;
      for (size_t at = 2; at < body.size() && declared.empty(); at += 10) {
        const uint8_t* entry = &body[at];
        if (bci - read_u16(entry) < read_u16(entry + 2) && read_u16(entry + 8) == slot)
          declared = pool_.utf8_at(read_u16(entry + 4));
      }
    });
    if (!declared.empty()) return std::string(declared);
    if (!is_unchanged || slot >= method_.argument_slots) return fmt::format("<local{}>", slot);
    uint32_t first_slot = method_.is_static() ? 0 : 1, ordinal = 0;
    for_each_parameter(method_.descriptor->view(), [&](std::string_view parameter) {
      if (first_slot <= slot) ++ordinal;
      first_slot += slots_of(basic_type_of(parameter[0]));
    });
    return ordinal == 0 ? "this" : fmt::format("<parameter{}>", ordinal);
  }

  std::string_view member_name(uint32_t bci) const {
    return pool_.utf8_at(pool_.name_index_of(pool_index_at(code_, bci)));
  }

  std::string qualified_member_name(uint32_t bci) const {
    std::string holder(pool_.class_name_at(pool_.first_at(pool_index_at(code_, bci))));
    std::replace(holder.begin(), holder.end(), '/', '.');
    if (holder == "java.lang.Object" || holder == "java.lang.String") holder.erase(0, kImplicitPackage.size());
    return fmt::format("{}.{}", holder, member_name(bci));
  }

  std::string callee(uint32_t bci) const {
    std::string parameters;
    for_each_parameter(pool_.utf8_at(pool_.descriptor_index_of(pool_index_at(code_, bci))), [&](std::string_view each) {
      std::string name = source_type_name(each);
      // Which also shortens StringBuilder.
      if (name.starts_with("java.lang.Object") || name.starts_with("java.lang.String"))
        name.erase(0, kImplicitPackage.size());
      parameters.append(parameters.empty() ? "" : ", ").append(name);
    });
    return fmt::format("{}({})", qualified_member_name(bci), parameters);
  }

  static constexpr std::string_view kImplicitPackage = "java.lang.";

  const Method& method_;
  const ConstantPool& pool_;
  Bytes code_;
  uint32_t bci_;
  std::optional<OperandSources> sources_;
  int parts_left_ = 100;  // Indices nest without limit, and dup lets them double at each level.
};

}  // namespace

std::optional<std::string> describe_null_pointer(const Method& method, uint32_t bci) {
  if (method.kind != MethodKind::kBytecode || bci >= method.code.size()) return std::nullopt;
  return NullMessage(method, bci).compose();
}

}  // namespace weft
