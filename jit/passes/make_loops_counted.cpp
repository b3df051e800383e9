// Loops that count, but whose test is not the one that counted_loop.h asks for:
//
//   i < n, where only n is a long     the int is tested, after a check that n fits one
//   i != n, by steps of 1             i < n, after a check that i does not start beyond n
//   i + c < n, as in ++i < n at the   a counted loop in front runs the iterations in which that is sure to hold,
//   bottom of a do loop               and the loop itself is left with the last
#include <algorithm>
#include <cstdlib>

#include "jit/ir/editing.h"
#include "jit/passes/counted_loop.h"
#include "jit/passes/loop_copier.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

class LoopCounting {
 public:
  LoopCounting(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop), entry_(graph, loop) {}

  bool run() {
    if (!entry_.exists() || !loop_.header->nodes[0]->is(Opcode::kPoll) || !repays_unrolling(graph_, loop_) ||
        find_counter(loop_, entry_))
      return false;
    return std::ranges::any_of(entry_.spine(), [&](Block* block) { return count_by(block); });
  }

 private:
  // phi + lead
  struct Tested {
    Node* phi;
    int64_t lead;
  };

  bool count_by(Block* block) {
    constexpr int64_t kLargestLead = 1 << 16;
    constexpr size_t kMostNodesCopied = 64;
    std::optional<ExitTest> test = exit_test_of(loop_, entry_, *block);
    if (!test) return false;
    bool is_widened = test->varying->is(Opcode::kConvert) && test->varying->input(0)->type == Type::kInt;
    if (is_widened) test->varying = test->varying->input(0);
    Node* varying = test->varying;
    bool has_lead = varying->is(Opcode::kAdd) && varying->input(1)->is_constant();
    Tested tested = has_lead ? Tested{varying->input(0), varying->input(1)->value} : Tested{varying, 0};
    int64_t step = step_of(loop_, tested.phi);
    bool is_inequality = test->stays == Condition::kNotEqual && std::abs(step) == 1;
    if (is_inequality) test->stays = step > 0 ? Condition::kLess : Condition::kGreater;
    if (!test->ends(step)) return false;
    bool leads_on =
        step > 0 ? tested.lead > 0 && tested.lead <= kLargestLead : tested.lead < 0 && tested.lead >= -kLargestLead;
    if (has_lead && (!leads_on || size_of_loop(graph_, loop_) > kMostNodesCopied)) return false;
    if ((is_widened || is_inequality) && !entry_.may_take_checks_from(block)) return false;

    if (is_widened) {
      Node* narrow = before_loop(Opcode::kConvert, Type::kInt, {test->limit});
      require(Condition::kEqual, before_loop(Opcode::kConvert, Type::kLong, {narrow}), test->limit);
      test->limit = narrow;
    }
    if (is_inequality) {
      Node* first = before_loop(Opcode::kAdd, varying->type,
                                {entry_.initial_value(tested.phi), graph_.constant(varying->type, tested.lead)});
      require(step > 0 ? Condition::kLessEqual : Condition::kGreaterEqual, first, test->limit);
    }
    Node* branch = block->terminator();
    branch->inputs[0] = varying;
    branch->inputs[1] = test->limit;
    branch->condition = staying_successor(loop_, *block) == 0 ? test->stays : negate(test->stays, Type::kInt);
    if (has_lead) put_counted_loop_in_front(block, *test, tested);
    return has_lead || is_widened || is_inequality;
  }

  Node* before_loop(Opcode opcode, Type type, std::initializer_list<Node*> inputs) {
    return entry_.append(graph_.new_node(opcode, type, inputs));
  }

  void require(Condition condition, Node* left, Node* right) {
    entry_.append(graph_.new_node(Opcode::kGuard, Type::kVoid, {left, right}), loop_.header)->condition = condition;
  }

  size_t place_of(const Node* phi) const {
    return static_cast<size_t>(std::ranges::find(loop_.header->phis, phi) - loop_.header->phis.begin());
  }

  Node* poll_with(std::span<Node* const> phis) {
    auto substitute = [&](Node* value) { return entry_.is_invariant(value) ? value : phis[place_of(value)]; };
    Node* poll = copy_node(graph_, *loop_.header->nodes[0]);
    poll->state = StateRewriter(graph_, substitute).rewrite(poll->state);
    return poll;
  }

  void put_counted_loop_in_front(Block* block, const ExitTest& test, Tested tested) {
    constexpr float kLastGoesOn = 0.05F;
    bool counts_up = tested.lead > 0;
    size_t stays = staying_successor(loop_, *block);
    LoopCopier copier(graph_, loop_);
    Builder build(graph_, copier.entry().block);
    Node* limit = short_of_limit(build, test.limit, tested.lead - (!test.reaches_limit() ? 0 : counts_up ? 1 : -1));
    LoopCopier::OpenEdge header = copier.begin_loop(copier.entry());
    LoopCopier::OpenEdge body = {graph_.new_block(), header.values}, last = {graph_.new_block(), header.values};
    build.set_block(header.block);
    build.append(poll_with(header.values));
    build.branch(counts_up ? Condition::kLess : Condition::kGreater, header.values[place_of(tested.phi)], limit,
                 body.block, last.block);
    header.block->probability = 1 - 1 / loop_.iterations;
    LoopCopier::OpenEdge next = copier.copy_iteration(body);
    keep_only_successor(copier.copy_of(block), stays);
    copier.close_loop(header, next);
    copier.enter_loop(last);
    copier.finish();
    block->probability = stays == 0 ? kLastGoesOn : 1 - kLastGoesOn;
  }

  Graph& graph_;
  const Loop& loop_;
  LoopEntry entry_;
};

}  // namespace

bool make_loops_counted(Graph& graph) {
  return transform_loops(graph, [](Graph& whole, const Loop& loop) { return LoopCounting(whole, loop).run(); });
}

}  // namespace weft::jit
