// Branches and switches, by what the profile has seen of them.
#include <algorithm>

#include "base/flags.h"
#include "jit/frontend/folding.h"
#include "jit/frontend/parser.h"

namespace weft::jit {
namespace {

// A branch that has gone one way this often, and never the other, is not expected to.
constexpr uint32_t kBranchesToPrune = 24;
constexpr float kShareOfACaseTestedFirst = 0.7F;

// The conditions of ifeq to ifle, and of if_icmpeq to if_acmpne, are in the order of Condition's.
Condition branch_condition(int ordinal) { return static_cast<Condition>(ordinal % 6); }

bool tests_one_operand(Bytecode opcode) {
  return is_between(opcode, Bytecode::kIfeq, Bytecode::kIfle) ||
         is_between(opcode, Bytecode::kIfNull, Bytecode::kIfNonNull);
}

}  // namespace

void Parser::parse_if(Bytecode opcode, uint32_t bci) {
  Node* right = tests_one_operand(opcode) ? nullptr : pop();
  Node* left = pop();
  Condition condition = branch_condition(opcode - (opcode >= Bytecode::kIfNull ? Bytecode::kIfNull : Bytecode::kIfeq));
  parse_branch({condition, left, right ? right : build_.zero(left->type)}, bci);
}

void Parser::parse_branch(Test test, uint32_t bci) {
  MethodScope& scope = *scope_;
  uint32_t taken_bci = branch_target(code(), bci), next_bci = bci + instruction_length(code(), bci);
  if (std::optional<bool> outcome = build_.decide(test)) return go_to(*outcome ? taken_bci : next_bci);

  auto [taken, not_taken] = scope.profile ? scope.profile->branch_at(bci) : BranchCounts{};
  bool is_one_sided = (taken == 0 || not_taken == 0) && taken + not_taken >= kBranchesToPrune;
  // A loop that has not ended yet will: by its own test, or anyhow if it is being replaced on the stack.
  bool leaves_loop = scope.flow.block_at(taken ? next_bci : taken_bci).loop_depth < scope.block->loop_depth;
  bool is_due = leaves_loop && (scope.block->is_loop_header || (request_.osr_bci && !scope.caller));
  bool has_lost = has_trapped(Trap::kUnreached) || (scope.profile && scope.profile->has_trapped(bci, Trap::kUnreached));
  if (is_one_sided && prunes_unreached_ && !is_due && !has_lost) {
    // The interpreter needs only an operand that goes the other way, so the real one may never have to be computed.
    FrameState* state = nullptr;
    if (is_between(opcode_at(code(), bci), Bytecode::kIfeq, Bytecode::kIfle) && !flags.DeoptimizeAtGuards) {
      state = make_state(scope, bci, scope.top + 1);
      for (int32_t operand : {-1, 1, 0}) {
        Node* constant = build_.int_constant(operand);
        if (fold_condition(test.condition, constant, test.right) == (taken == 0)) state->values.back() = constant;
      }
    }
    build_.guard(taken ? test : !test, state ? state : state_before(), Trap::kUnreached);
    return go_to(taken ? taken_bci : next_bci);
  }
  Path other = build_.branch(test, share_taken({taken, not_taken}));
  go_to(taken_bci);
  build_.resume(other);
  go_to(next_bci);
}

void Parser::parse_switch() {
  Switch table(code(), scope_->bci);
  std::vector<uint32_t> targets = {table.default_target()};
  std::unordered_map<uint32_t, uint32_t> successors = {{targets[0], 0}};
  // A case that has not run yet may still come to.
  auto weight_of = [&](uint32_t index) {
    return 0.25F + static_cast<float>(scope_->profile ? scope_->profile->count_at(scope_->bci, index) : 0);
  };
  std::vector<float> shares = {weight_of(table.case_count())};
  float total = shares[0];
  std::vector<SwitchCase> cases;
  uint32_t commonest = 0;
  for (uint32_t i = 0; i < table.case_count(); ++i) {
    auto [entry, is_new] = successors.try_emplace(table.target(i), targets.size());
    if (is_new) targets.push_back(entry->first);
    if (entry->second != 0) cases.push_back({table.key(i), entry->second});
    shares.resize(targets.size());
    shares[entry->second] += weight_of(i);
    total += weight_of(i);
    if (weight_of(i) > weight_of(commonest)) commonest = i;
  }
  Node* key = pop();
  if (float share = weight_of(commonest) / total; share > kShareOfACaseTestedFirst && !cases.empty()) {
    Path others = build_.branch({Condition::kEqual, key, build_.int_constant(table.key(commonest))}, share);
    go_to(table.target(commonest));
    build_.resume(others);
    std::erase_if(cases, [&](SwitchCase entry) { return entry.key == table.key(commonest); });
    shares[successors[table.target(commonest)]] -= weight_of(commonest) - 0.01F;
    total -= weight_of(commonest);
  }
  for (float& share : shares) share /= total;
  std::span<Path> paths = build_.switch_on(key, shares, cases);
  for (size_t i = 0; i < paths.size(); ++i) {
    build_.resume(paths[i]);
    go_to(targets[i]);
  }
}

// A branch on a merge of constants would only find out again which path had been taken, so each path takes the next
// instruction by itself. So does a return, which lets the caller do the same.
void Parser::push_merged(Label& label) {
  MethodScope& scope = *scope_;
  uint32_t next_bci = scope.next_bci, top = scope.top;
  bool splits = false;
  if (label.first != label.last && !label.first->values.empty() && next_bci < scope.block->end) {
    Bytecode next = opcode_at(code(), next_bci);
    int variables = 0;
    for (Label::Arrival* arrival = label.first; arrival; arrival = arrival->next)
      variables += !arrival->values[0]->is_constant();
    splits = (tests_one_operand(next) && variables <= 1) || (is_return(next) && scope.caller && !scope.locked);
  }
  if (!splits) {
    std::span<Node*> values = build_.bind(label);
    if (!values.empty()) push(values[0]);
    return;
  }
  for (Label::Arrival* arrival = label.first; arrival; arrival = arrival->next) {
    build_.resume(arrival->path);
    scope.top = top;
    push(arrival->values[0]);
    parse_instruction(next_bci);
  }
}

}  // namespace weft::jit
