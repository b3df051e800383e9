// A context says which slots hold the return address of which jsr. Following control from the entry, each instruction
// is copied once for each context that reaches it. In a copy the target of ret is known, so it becomes a goto, and jsr
// becomes a goto that pushes null in place of the address.
//
// A subroutine may also be left by a jump or an exception. An address is therefore dropped from the context as soon as
// no ret can use it, which brings such paths back to the caller's copy of the code.
#include "runtime/classfile/subroutines.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "base/check.h"
#include "objects/bytecodes.h"
#include "objects/line_numbers.h"

namespace weft {
namespace {

bool is_ret_at(Bytes code, uint32_t bci) {
  std::optional<LocalAccess> access = local_access_at(code, bci);
  return access && access->opcode == Opcode::kRet;
}

bool covers(const ExceptionHandler& entry, uint32_t bci) { return bci >= entry.start && bci < entry.end; }

// The copies of a method can need far more than its size suggests: each has its own handlers and return addresses.
// So the work is counted, in steps of a few nanoseconds.
class InliningEffort {
 public:
  void spend(size_t steps) { spent_ += steps; }
  bool is_exhausted() const { return spent_ > kMostSteps; }

 private:
  static constexpr size_t kMostSteps = 200'000'000;
  size_t spent_ = 0;
};

// In steps of InliningEffort: finding an entry in a tree, and keeping a record of it.
constexpr size_t kCostOfARecord = 64;

// Where a ret of a given local can still be reached before the local is overwritten. Calls are taken to return.
class AddressLiveness {
 public:
  AddressLiveness(const Method& method, InliningEffort& effort)
      : method_(method), effort_(effort), predecessors_(method.code.size() + 1), ranges_(method.code.size()) {
    Bytes code = method.code;
    for (const ExceptionHandler& entry : method.handlers) ranges_[entry.handler].push_back(entry);
    for (uint32_t bci = 0; bci < code.size(); bci += instruction_length(code, bci)) {
      starts_.push_back(bci);
      for_each_jump_target(code, bci, [&](uint32_t target) { predecessors_[target].push_back(bci); });
      Opcode opcode = opcode_at(code, bci);
      if (is_jsr(opcode) || (falls_through(opcode) && !is_ret_at(code, bci)))
        predecessors_[bci + instruction_length(code, bci)].push_back(bci);
    }
  }

  bool is_live(uint32_t local, uint32_t bci) {
    effort_.spend(8);
    if (effort_.is_exhausted()) return true;
    std::vector<bool>& live = by_local_[local];
    if (live.empty()) solve(local, live);
    return live[bci];
  }

 private:
  void solve(uint32_t local, std::vector<bool>& live) const {
    Bytes code = method_.code;
    live.resize(code.size() + 1);
    std::vector<uint32_t> waiting;
    effort_.spend(code.size());
    auto reach = [&](uint32_t bci) {
      effort_.spend(1);
      if (!live[bci]) waiting.push_back(bci);
      live[bci] = true;
    };
    for (uint32_t bci : starts_) {
      if (is_ret_at(code, bci) && local_access_at(code, bci)->index == local) reach(bci);
    }
    while (!waiting.empty()) {
      uint32_t bci = waiting.back();
      waiting.pop_back();
      for (uint32_t earlier : predecessors_[bci]) {
        std::optional<LocalAccess> access = local_access_at(code, earlier);
        if (!access || !access->is_store() || access->index != local) reach(earlier);
      }
      for (const ExceptionHandler& entry : ranges_[bci]) {
        if (effort_.is_exhausted()) return;
        std::for_each(std::lower_bound(starts_.begin(), starts_.end(), entry.start),
                      std::lower_bound(starts_.begin(), starts_.end(), entry.end), reach);
      }
    }
  }

  const Method& method_;
  InliningEffort& effort_;
  std::vector<uint32_t> starts_;
  std::vector<std::vector<uint32_t>> predecessors_;
  std::vector<std::vector<ExceptionHandler>> ranges_;  // By the handler's offset.
  std::map<uint32_t, std::vector<bool>> by_local_;
};

struct ReturnAddress {
  uint32_t continuation;  // The instruction after the jsr.
  bool is_operand;
  uint32_t slot;
  auto operator<=>(const ReturnAddress&) const = default;
};
using SubroutineContext = std::vector<ReturnAddress>;  // Outermost first.

constexpr uint32_t kNoCopy = UINT32_MAX;

struct InstructionCopy {
  uint32_t context, bci, depth;
  uint32_t next = kNoCopy;        // Where control goes on: by falling through, or by goto, jsr or ret.
  std::vector<uint32_t> targets;  // Of a conditional branch or a switch.
  std::vector<std::pair<uint32_t, uint32_t>> catchers;  // Each handler entry that covers it, with the handler's copy.
  uint32_t start = 0, end = 0;                          // In the new code, without the jump to `next`.
  bool needs_wide_jumps = false;
};

class SubroutineInliner {
 public:
  explicit SubroutineInliner(const Method& method) : method_(method), code_(method.code), liveness_(method, effort_) {}

  std::optional<InlinedCode> run() {
    copy_of(0, {}, 0);
    for (uint32_t number = 0; number < copies_.size(); ++number) {
      if (copies_.size() > UINT16_MAX || effort_.is_exhausted()) return std::nullopt;
      follow(number);
    }
    order_.resize(copies_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::sort(order_.begin(), order_.end(), [&](uint32_t left, uint32_t right) {
      return std::pair(copies_[left].context, copies_[left].bci) <
             std::pair(copies_[right].context, copies_[right].bci);
    });
    // Each round uses the positions of the one before, until they hold. Jumps only ever widen.
    do {
      effort_.spend(8 * copies_.size());
      if (effort_.is_exhausted() || !emit_all()) return std::nullopt;
    } while (!is_settled_);
    map_handlers_and_lines();
    return std::move(out_);
  }

 private:
  uint32_t copy_of(uint32_t bci, const SubroutineContext& reaching, uint32_t depth) {
    effort_.spend(kCostOfARecord + reaching.size());
    if (effort_.is_exhausted() && !copies_.empty()) return 0;
    SubroutineContext context = reaching;
    // An outer address also stays while it is live where an inner subroutine will return to.
    for (size_t i = context.size(); i-- > 0;) {
      auto is_live_at = [&](uint32_t place) { return liveness_.is_live(context[i].slot, place); };
      auto inner = context.begin() + static_cast<ptrdiff_t>(i) + 1;
      if (!context[i].is_operand && !is_live_at(bci) &&
          std::none_of(inner, context.end(), [&](const ReturnAddress& each) { return is_live_at(each.continuation); }))
        context.erase(inner - 1);
    }
    auto [known_context, is_new_context] = context_numbers_.try_emplace(std::move(context), contexts_.size());
    if (is_new_context) contexts_.push_back(&known_context->first);
    auto [known, is_new] = copy_numbers_.try_emplace({known_context->second, bci}, copies_.size());
    if (is_new)
      copies_.push_back({.context = known_context->second, .bci = bci, .depth = depth, .targets = {}, .catchers = {}});
    return known->second;
  }

  void follow(uint32_t number) {
    InstructionCopy copy = copies_[number];  // copy_of may move the original.
    SubroutineContext context = *contexts_[copy.context];
    uint32_t bci = copy.bci, depth = copy.depth;
    SubroutineContext caught = context;
    std::erase_if(caught, [](const ReturnAddress& each) { return each.is_operand; });
    effort_.spend(method_.handlers.size() / 4);
    for (uint32_t i = 0; i < method_.handlers.size(); ++i) {
      if (covers(method_.handlers[i], bci))
        copy.catchers.emplace_back(i, copy_of(method_.handlers[i].handler, caught, 1));
    }

    Opcode opcode = opcode_at(code_, bci);
    uint32_t after = bci + instruction_length(code_, bci);
    if (is_jsr(opcode)) {
      context.push_back({after, true, depth});
      copy.next = copy_of(branch_target(code_, bci), context, depth + 1);
    } else if (is_ret_at(code_, bci)) {
      uint32_t continuation = leave_subroutine(local_access_at(code_, bci)->index, context);
      copy.next = copy_of(continuation, context, depth);
    } else {
      execute(bci, context, depth);
      for_each_jump_target(code_, bci,
                           [&](uint32_t target) { copy.targets.push_back(copy_of(target, context, depth)); });
      if (falls_through(opcode)) copy.next = copy_of(after, context, depth);
      if (opcode == Opcode::kGoto || opcode == Opcode::kGotoW) copy.next = std::exchange(copy.targets, {})[0];
    }
    copies_[number] = std::move(copy);
  }

  // Leaves the subroutines that it called, too.
  static uint32_t leave_subroutine(uint32_t local, SubroutineContext& context) {
    auto used = std::find_if(context.begin(), context.end(),
                             [&](const ReturnAddress& each) { return !each.is_operand && each.slot == local; });
    WEFT_CHECK(used != context.end());
    uint32_t continuation = used->continuation;
    while (used != context.begin() && (used - 1)->continuation == continuation) --used;
    context.erase(used, context.end());
    return continuation;
  }

  void execute(uint32_t bci, SubroutineContext& context, uint32_t& depth) const {
    Opcode opcode = opcode_at(code_, bci);
    std::string_view shuffled;
    StackShuffle shuffle{};
    StackEffect effect{0, BasicType::kVoid};
    if (is_shuffle(opcode)) {
      shuffle = shuffle_of(opcode);
      shuffled = shuffle.pushes;
      effect.popped_slots = shuffle.pops;
    } else {
      effect = stack_effect_at(*method_.pool, code_, bci);
    }
    uint32_t base = depth - effect.popped_slots;
    depth = base + static_cast<uint32_t>(shuffled.size()) + slots_of(effect.result);
    std::optional<LocalAccess> access = local_access_at(code_, bci);
    bool stores = access && access->is_store();

    SubroutineContext after;
    for (ReturnAddress each : context) {
      if (!each.is_operand) {
        if (!stores || each.slot < access->index || each.slot >= access->index + effect.popped_slots)
          after.push_back(each);
      } else if (each.slot < base) {
        after.push_back(each);
      } else if (stores) {
        after.push_back({each.continuation, false, access->index});
      } else {
        for (uint32_t i = 0; i < shuffled.size(); ++i) {
          if (base + (shuffled[i] - '0') == each.slot) after.push_back({each.continuation, true, base + i});
        }
      }
    }
    context = std::move(after);
  }

  bool emit_all() {
    out_.code.clear();
    is_settled_ = true;
    for (size_t place = 0; place < order_.size(); ++place) {
      InstructionCopy& copy = copies_[order_[place]];
      if (std::exchange(copy.start, position()) != position()) is_settled_ = false;
      emit_instruction(copy);
      copy.end = position();
      if (copy.next != kNoCopy && (place + 1 == order_.size() || order_[place + 1] != copy.next))
        emit_jump(copy, Opcode::kGoto, copy.next);
      if (position() > UINT16_MAX) return false;
    }
    has_positions_ = true;
    return true;
  }

  void emit_instruction(InstructionCopy& copy) {
    Opcode opcode = opcode_at(code_, copy.bci);
    if (is_jsr(opcode)) return emit(Opcode::kAconstNull);
    if (is_switch(opcode)) return emit_switch(copy);
    if (is_conditional_branch(opcode)) return emit_jump(copy, opcode, copy.targets[0]);
    if (is_branch(opcode) || is_ret_at(code_, copy.bci)) return;
    Bytes original = code_.subspan(copy.bci, instruction_length(code_, copy.bci));
    out_.code.insert(out_.code.end(), original.begin(), original.end());
  }

  void emit_jump(InstructionCopy& copy, Opcode opcode, uint32_t target) {
    auto distance = [&] { return static_cast<int32_t>(copies_[target].start - position()); };
    if (!copy.needs_wide_jumps) {
      int32_t offset = distance();
      if (has_positions_ && offset != static_cast<int16_t>(offset)) {
        copy.needs_wide_jumps = true;
        is_settled_ = false;
      }
      emit(opcode);
      return emit_number(offset, 2);
    }
    if (opcode != Opcode::kGoto) {
      // Conditions come in pairs of opposites. The opposite one skips the goto_w.
      Opcode first = opcode >= Opcode::kIfNull ? Opcode::kIfNull : Opcode::kIfeq;
      emit(static_cast<Opcode>(static_cast<int>(first) + ((opcode - first) ^ 1)));
      emit_number(info_of(opcode).length + info_of(Opcode::kGotoW).length, 2);
    }
    int32_t offset = distance();
    emit(Opcode::kGotoW);
    emit_number(offset, 4);
  }

  void emit_switch(const InstructionCopy& copy) {
    Switch cases(code_, copy.bci);
    auto emit_target = [&](size_t i) { emit_number(copies_[copy.targets[i]].start - copy.start, 4); };
    emit(opcode_at(code_, copy.bci));
    out_.code.resize(Switch::operands_offset(copy.start));
    emit_target(0);
    if (cases.is_table()) emit_number(cases.key(0), 4);
    emit_number(cases.is_table() ? cases.key(cases.case_count() - 1) : cases.case_count(), 4);
    for (uint32_t i = 0; i < cases.case_count(); ++i) {
      if (!cases.is_table()) emit_number(cases.key(i), 4);
      emit_target(i + 1);
    }
  }

  uint32_t position() const { return static_cast<uint32_t>(out_.code.size()); }
  void emit(Opcode opcode) { out_.code.push_back(static_cast<uint8_t>(opcode)); }
  void emit_number(uint32_t value, int bytes) {
    while (bytes-- > 0) out_.code.push_back(static_cast<uint8_t>(value >> (8 * bytes)));
  }

  // The added jumps stay outside the ranges: after a store, a handler may not accept the locals any more.
  void map_handlers_and_lines() {
    std::vector<std::vector<ExceptionHandler>> pieces(method_.handlers.size());
    const std::vector<int> lines = lines_by_offset(method_);
    for (uint32_t number : order_) {
      const InstructionCopy& copy = copies_[number];
      auto start = static_cast<uint16_t>(copy.start), end = static_cast<uint16_t>(copy.end);
      if (start == end) continue;
      int line = lines[copy.bci];
      if (line >= 0 && (out_.lines.empty() || out_.lines.back().line != line))
        out_.lines.push_back({start, static_cast<uint16_t>(line)});
      for (auto [entry, catcher] : copy.catchers) {
        auto handler = static_cast<uint16_t>(copies_[catcher].start);
        if (!pieces[entry].empty() && pieces[entry].back().end == start && pieces[entry].back().handler == handler)
          pieces[entry].back().end = end;
        else
          pieces[entry].push_back({start, end, handler, method_.handlers[entry].catch_type_index});
      }
    }
    for (const auto& entry : pieces) out_.handlers.insert(out_.handlers.end(), entry.begin(), entry.end());
  }

  const Method& method_;
  Bytes code_;
  InliningEffort effort_;
  AddressLiveness liveness_;
  std::map<SubroutineContext, uint32_t> context_numbers_;
  std::vector<const SubroutineContext*> contexts_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> copy_numbers_;
  std::vector<InstructionCopy> copies_;
  std::vector<uint32_t> order_;
  bool has_positions_ = false, is_settled_ = false;
  InlinedCode out_;
};

}  // namespace

bool has_subroutines(const Method& method) {
  for (uint32_t bci = 0; bci < method.code.size();) {
    uint32_t length = checked_instruction_length(method.code, bci);
    if (length == 0) break;
    if (is_jsr(opcode_at(method.code, bci)) || is_ret_at(method.code, bci)) return true;
    bci += length;
  }
  return false;
}

std::optional<InlinedCode> copy_subroutines(const Method& method) { return SubroutineInliner(method).run(); }

}  // namespace weft
