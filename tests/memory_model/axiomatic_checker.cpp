// Tries every choice of what each read sees, of the synchronisation order and of each variable's order of writes, and
// keeps those that satisfy the axioms. It includes nothing from memory_model/.
#include <algorithm>
#include <array>
#include <utility>

#include "tests/memory_model/small_program.h"

namespace weft::small {
namespace {

constexpr int kMaxEvents = 32, kInitial = -1;
using Events = uint32_t;
using Relation = std::array<Events, kMaxEvents>;  // For each event, those that come before it.

constexpr Events just(int event) { return event == kInitial ? 0 : Events{1} << event; }

template <typename Visit>
void for_each_event(Events events, Visit visit) {
  for (; events != 0; events &= events - 1) visit(__builtin_ctz(events));
}

Events union_over(Events events, const Relation& relation) {
  Events all = 0;
  for_each_event(events, [&](int event) { all |= relation[event]; });
  return all;
}

class Checker {
 public:
  explicit Checker(const SmallProgram& program) : program_(program) {
    for (const auto& code : program.threads) {
      int first = count_;
      for (Instruction instruction : code) {
        if (instruction.input != kNoInput) instruction.input += first;
        thread_before_[count_] = just(count_) - just(first);
        at_[count_++] = instruction;
      }
    }
  }

  std::set<Outcome> run() {
    choose_sources(0);
    return outcomes_;
  }

 private:
  template <typename Test>
  Events events_where(Test test) const {
    Events found = 0;
    for (int event = 0; event < count_; ++event) found |= executed_ & just(event) && test(at_[event]) ? just(event) : 0;
    return found;
  }

  void choose_sources(int read) {
    if (read == count_) {
      if (!evaluate()) return;
      classify();
      return choose_synchronization_order(0);
    }
    source_[read] = kInitial;
    if (!at_[read].reads()) return choose_sources(read + 1);
    for (int write = kInitial; write < count_; ++write) {
      if (write != kInitial && (write == read || !at_[write].writes() || at_[write].location != at_[read].location))
        continue;
      source_[read] = write;
      for (int fails = 0; fails <= (at_[read].kind == Kind::kWeakCas); ++fails) {
        fails_spuriously_[read] = fails;
        choose_sources(read + 1);
      }
    }
  }

  // Works out values from the choice of sources. Those that could only justify themselves are never reached.
  bool evaluate() {
    Events done = 0, before = 0, guards = 0, failed_guards = 0;
    executed_ = writes_ = 0;
    for (int event = 0; event < count_; ++event) guards |= at_[event].kind == Kind::kEndUnless ? just(event) : 0;
    do {
      before = done;
      for (int event = 0; event < count_; ++event) {
        const Instruction& is = at_[event];
        if (done & just(event)) continue;
        if (thread_before_[event] & failed_guards) {
          if (source_[event] != kInitial) return false;  // The same execution comes up with that choice.
          result_[event] = kSkipped;
        } else if (((thread_before_[event] & guards) | just(source_[event]) | just(is.input)) & ~done) {
          continue;
        } else if (is.kind == Kind::kEndUnless) {
          if (result_[is.input] != is.value) failed_guards |= just(event);
        } else if (!execute(event)) {
          return false;
        }
        done |= just(event);
      }
    } while (done != before);
    return done == just(count_) - 1;
  }

  bool execute(int event) {
    const Instruction& is = at_[event];
    if (just(source_[event]) & ~writes_) return false;
    uint64_t found = source_[event] == kInitial ? 0 : written_[source_[event]];
    bool stores = is.writes();
    if (is.kind == Kind::kExchange || is.kind == Kind::kWeakCas)
      stores = found == is.expected && !fails_spuriously_[event];
    result_[event] = is.kind == Kind::kWeakCas ? stores : found;
    written_[event] = is.input != kNoInput ? is.value_given(result_[is.input]) : is.value;
    if (is.kind == Kind::kAdd) written_[event] += found;
    executed_ |= just(event);
    if (stores) writes_ |= just(event);
    return true;
  }

  void classify() {
    auto of_kind = [&](Kind kind) { return events_where([&](const Instruction& is) { return is.kind == kind; }); };
    reads_ = events_where([](const Instruction& is) { return is.reads(); });
    plain_ = events_where([](const Instruction& is) {
      return !is.is_update() && is.read_mode == Mode::kPlain && is.write_mode == Mode::kPlain;
    });
    volatile_ =
        events_where([](const Instruction& is) { return std::max(is.read_mode, is.write_mode) == Mode::kVolatile; });
    acquiring_reads_ = events_where([](const Instruction& is) { return is.read_mode >= Mode::kOrdered; });
    releasing_writes_ = writes_ & events_where([](const Instruction& is) { return is.write_mode >= Mode::kOrdered; });
    through_finals_ = events_where([](const Instruction& is) { return is.through_final; });
    full_fences_ = of_kind(Kind::kFullFence);
    acquire_fences_ = of_kind(Kind::kAcquireFence) | full_fences_;
    release_fences_ = of_kind(Kind::kReleaseFence) | full_fences_;
    freezes_ = of_kind(Kind::kFreeze);
    locks_ = of_kind(Kind::kLock);
    unlocks_ = of_kind(Kind::kUnlock);
    references_ =
        (reads_ | writes_) & events_where([&](auto& is) { return is.location == program_.reference_variable; });
    for (int event = 0; event < count_; ++event) {
      program_order_[event] = thread_before_[event] & executed_;
      Events peers = just(event) & (locks_ | unlocks_) ? locks_ | unlocks_ : reads_ | writes_;
      same_place_[event] = peers & events_where([&](auto& is) { return is.location == at_[event].location; });
    }
  }

  void choose_synchronization_order(Events placed) {
    Events left = (volatile_ | full_fences_ | locks_ | unlocks_) & ~placed;
    if (left == 0) return check_order();
    for_each_event(left, [&](int event) {
      Events on_monitor = placed & same_place_[event];
      // Only to save time: is_causal() would refuse a read that comes before its source.
      if ((program_order_[event] | just(source_[event])) & left ||
          (locks_ & just(event) && __builtin_parity(on_monitor)))
        return;
      synchronization_order_[event] = placed;
      choose_synchronization_order(placed | just(event));
      synchronization_order_[event] = 0;
    });
  }

  void close_transitively(Relation& relation) const {
    for (int middle = 0; middle < count_; ++middle) {
      for (int event = 0; event < count_; ++event)
        relation[event] |= relation[event] & just(middle) ? relation[middle] : 0;
    }
  }

  // The release writes and fences that a read's source carries, also through a chain of updates.
  Events releasers_for(int read) const {
    Events found = 0;
    for (int write = source_[read]; write != kInitial; write = source_[write])
      found |= (releasing_writes_ & just(write)) | (release_fences_ & program_order_[write]);
    return found;
  }

  void find_happens_before() {
    for (int event = 0; event < count_; ++event) {
      Events self = just(event), earlier = synchronization_order_[event], before = program_order_[event];
      if (self & acquiring_reads_) before |= releasers_for(event);
      if (self & acquire_fences_)
        for_each_event(program_order_[event] & reads_, [&](int read) { before |= releasers_for(read); });
      if (self & volatile_ & reads_) before |= earlier & volatile_ & writes_ & same_place_[event];
      if (self & full_fences_) before |= earlier & full_fences_;
      if (self & locks_) before |= earlier & unlocks_ & same_place_[event];
      happens_before_[event] = before;
    }
    close_transitively(happens_before_);
  }

  Events sources_of(Events reads) const {
    Events found = 0;
    for_each_event(reads & reads_, [&](int read) { found |= just(source_[read]); });
    return found;
  }

  Events touched_by_volatiles_before(int event) const {
    Events earlier = synchronization_order_[event] & volatile_;
    return (earlier & writes_) | sources_of(earlier);
  }

  // The least solution: known_[e] is the writes that e, or anything that happens before it, has learnt of.
  void find_knowledge() {
    Relation chain = happens_before_, publishers{};  // JLS 17.5.1's memory chain; and the same for release fences.
    for_each_event(executed_, [&](int event) {
      publishers[event] = program_order_[event];
      if (!(references_ & just(event))) return;
      chain[event] |= just(source_[event]);
      publishers[event] |= just(source_[event]);
    });
    close_transitively(chain);
    close_transitively(publishers);
    known_ = {};
    for (Relation before{1}; before != known_;) {
      before = known_;
      for_each_event(executed_, [&](int event) {
        Events self = just(event), earlier = program_order_[event];
        Events learnt = (self & writes_) | sources_of(self & ~plain_);
        if (self & acquire_fences_) learnt |= sources_of(earlier);
        if (self & full_fences_) learnt |= touched_by_volatiles_before(event);
        if (self & references_) learnt |= union_over(publishers[event] & release_fences_, known_);
        if (self & through_finals_)
          learnt |= union_over((earlier | union_over(earlier, chain)) & freezes_, known_) & same_place_[event];
        for_each_event(learnt & plain_, [&](int write) { learnt |= known_[write] & same_place_[write] & writes_; });
        known_[event] |= learnt | union_over(happens_before_[event], known_);
      });
    }
  }

  // Whether `store` can take effect before `first` and all that lies between them.
  bool may_precede(int store, int first) const {
    Events overtaken = program_order_[store] & ~program_order_[first];
    Events barriers = through_finals_ | acquiring_reads_ | (reads_ & references_) | acquire_fences_ | release_fences_ |
                      freezes_ | locks_ | same_place_[store] | events_where([](auto& is) { return is.is_update(); });
    if (overtaken & barriers) return false;

    Events needed = just(at_[store].input);
    for_each_event(thread_before_[store], [&](int guard) {
      if (at_[guard].kind == Kind::kEndUnless) needed |= just(at_[guard].input);
    });
    Events known_at_first = union_over(program_order_[first], known_);
    for (int read = store; read >= first; --read) {
      if (!(needed & overtaken & just(read))) continue;
      if (overtaken & program_order_[read] & just(source_[read]))
        needed |= just(at_[source_[read]].input);
      else if (just(source_[read]) & ~known_at_first)
        return false;
    }
    return true;
  }

  // What must come before any other thread's read of `write`.
  Events causes_of(int write) const {
    Events causes = program_order_[write] | just(write);
    if (just(write) & (reads_ | releasing_writes_ | through_finals_)) return causes;
    for_each_event(program_order_[write], [&](int first) {
      if (may_precede(write, first)) causes &= program_order_[first];
    });
    return causes;
  }

  bool is_causal() const {
    Relation order{};
    for_each_event(executed_, [&](int event) {
      order[event] = program_order_[event] | synchronization_order_[event];
      if (int write = source_[event]; write != kInitial)
        order[event] |= program_order_[write] & just(event) ? just(write) : causes_of(write);
    });
    close_transitively(order);
    for (int event = 0; event < count_; ++event) {
      if (order[event] & just(event)) return false;
    }
    return true;
  }

  bool is_coherent(Events accesses, const std::vector<int>& writes) const {
    Relation write_order{};
    Events all = 0;
    for (int write : writes) write_order[write] = std::exchange(all, all | just(write));
    bool holds = true;
    for_each_event(accesses, [&](int event) {
      Events self = just(event), respected = known_[event];
      if (self & volatile_)
        respected |=
            touched_by_volatiles_before(event) | union_over(synchronization_order_[event] & full_fences_, known_);
      respected &= all & ~self;
      int source = source_[event];
      Events up_to_source = source == kInitial ? 0 : write_order[source] | just(source);
      if (self & writes_) holds &= (respected & ~write_order[event]) == 0;
      if (self & writes_ & reads_) holds &= write_order[event] == up_to_source;
      if (self & reads_ & ~plain_) holds &= (respected & ~up_to_source) == 0;
      if (!(self & reads_ & plain_)) return;
      for_each_event(respected & ~just(source), [&](int later) {
        Events overwritten = just(later) & plain_ ? known_[later] : write_order[later];
        holds &= source != kInitial && !(overwritten & just(source));
      });
    });
    return holds;
  }

  std::set<uint64_t> final_values_of(int variable) const {
    Events accesses = (reads_ | writes_) & events_where([&](auto& is) { return is.location == variable; });
    std::vector<int> writes;
    for_each_event(accesses & writes_, [&](int write) { writes.push_back(write); });
    std::set<uint64_t> values;
    do {
      uint64_t last = writes.empty() ? 0 : written_[writes.back()];
      if (!values.contains(last) && is_coherent(accesses, writes)) values.insert(last);
    } while (std::ranges::next_permutation(writes).found);
    return values;
  }

  void check_order() {
    find_happens_before();
    find_knowledge();
    if (!is_causal()) return;
    std::vector<Outcome> outcomes(1);
    for (int event = 0; event < count_; ++event) {
      if (at_[event].reads()) outcomes[0].push_back(result_[event]);
    }
    for (int variable = 0; variable < program_.variables && !outcomes.empty(); ++variable) {
      std::vector<Outcome> shorter = std::exchange(outcomes, {});
      for (uint64_t value : final_values_of(variable)) {
        for (const Outcome& outcome : shorter) outcomes.emplace_back(outcome).push_back(value);
      }
    }
    outcomes_.insert(outcomes.begin(), outcomes.end());
  }

  const SmallProgram& program_;
  int count_ = 0;
  std::array<Instruction, kMaxEvents> at_{};
  std::array<int, kMaxEvents> source_{};
  std::array<bool, kMaxEvents> fails_spuriously_{};
  std::array<uint64_t, kMaxEvents> result_{}, written_{};
  Events executed_ = 0, reads_ = 0, writes_ = 0, plain_ = 0, volatile_ = 0, acquiring_reads_ = 0, releasing_writes_ = 0;
  Events acquire_fences_ = 0, release_fences_ = 0, full_fences_ = 0, freezes_ = 0, locks_ = 0, unlocks_ = 0;
  Events references_ = 0, through_finals_ = 0;
  Relation thread_before_{}, program_order_{}, same_place_{}, synchronization_order_{}, happens_before_{}, known_{};
  std::set<Outcome> outcomes_;
};

}  // namespace

std::set<Outcome> allowed_outcomes(const SmallProgram& program) { return Checker(program).run(); }

}  // namespace weft::small
