#include "memory_model/search.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <random>
#include <unordered_map>

#include "base/clock.h"
#include "memory_model/state_graph.h"

namespace weft::model {
namespace {

constexpr uint32_t kQuietWalks = 24;  // In a row that teach nothing new, before the exhaustive search begins.
constexpr size_t kLongestFirstWalk = 2'000, kLongestWalk = 20'000;
// The library's caches make a few runs differ from those before.
constexpr uint32_t kMaxDeviations = 32;
constexpr size_t kMaxEndings = 10'000;
constexpr uint32_t kStatesPerClockRead = 8;

using TrailSource = FunctionRef<const Trail&()>;

class Search {
 public:
  Search(Program& program, const SearchOptions& options) : program_(program), options_(options), behaviours_(program) {}

  SearchResult run() {
    int64_t now = monotonic_nanos();
    int64_t exhaustive_deadline = now + (options_.deadline - now) / 4 * 3;
    Pass pass = Pass::kOutdated;
    while (pass == Pass::kOutdated) {
      for (uint32_t quiet = 0; quiet < kQuietWalks && may_go_on(exhaustive_deadline);)
        quiet = walk(kLongestFirstWalk) ? quiet + 1 : 0;
      do pass = visit_all_states(exhaustive_deadline);
      while (pass == Pass::kTooHopeful);
      if (!renew_if_outdated()) pass = Pass::kOutdated;
    }
    while (pass != Pass::kExhausted && may_go_on(options_.deadline)) walk(kLongestWalk);
    result_.runs = behaviours_.runs();
    return std::move(result_);
  }

 private:
  enum class Pass { kExhausted, kCutShort, kOutdated, kTooHopeful };

  // The fewer moves the better, and then the fewer stale loads; but one that knows of more sharing tells more.
  struct Merit {
    uint32_t revision;
    size_t moves, stale_loads;
  };

  void note_limit(std::string_view reason) {
    if (result_.limit.empty()) result_.limit = reason;
  }

  bool may_go_on(int64_t deadline) {
    if (behaviours_.deviations() > kMaxDeviations) {
      result_.limit = "the test does not act the same way each time that it reads the same values";
    } else if (result_.endings.size() >= kMaxEndings) {
      note_limit(fmt::format("there are more than {} outcomes", kMaxEndings));
    } else if (monotonic_nanos() >= deadline) {
      note_limit("the time ran out");
    } else {
      return true;
    }
    return false;
  }

  // True if all was up to date.
  bool renew_if_outdated() {
    if (!behaviours_.is_outdated()) return true;
    behaviours_.clear();
    ++revision_;
    conclusions_.clear();
    result_.limit.clear();
    return false;
  }

  void record(const Conclusion& conclusion, const Machine& machine, std::span<const Move> moves) {
    if (conclusion.ending == Ending::kUnknown) return note_limit(conclusion.text);
    auto [entry, is_new] = merits_.try_emplace(conclusion);
    Merit& best = entry->second;
    bool has_rival = !is_new && best.revision == revision_;
    if (has_rival && std::pair(best.moves, best.stale_loads) <= std::pair(moves.size(), size_t{0})) return;
    Witness witness = explain(behaviours_, machine.first_state(), moves, conclusion.ending);
    if (has_rival && best.moves == moves.size() && best.stale_loads <= witness.stale_loads) return;
    best = {revision_, moves.size(), witness.stale_loads};
    result_.endings[conclusion] = std::move(witness);
  }

  // Runs the program along the trail, unless it has ended like this before. `stuck` is the ending if an actor is left.
  void conclude(const Machine& machine, const Trail& trail, Ending stuck, std::span<const Move> spins = {}) {
    std::vector<FinalValue> memory;
    uint64_t key = static_cast<uint64_t>(stuck);
    for (NodeId node : machine.nodes()) key = mix(key, node);
    machine.memory().for_each_final_value([&](Location location, Value value) {
      memory.push_back({location, value});
      if (program_.is_judged(location)) key = mix(mix(key, location), value);
    });
    auto known = conclusions_.find(key);
    if (known == conclusions_.end()) {
      if (!behaviours_.run_to_end(trail.steps, machine.nodes())) return;
      known = conclusions_.emplace(key, judge(machine, memory, stuck)).first;
      behaviours_.check_for_revision();
    }
    if (behaviours_.is_outdated()) return;
    std::vector<Move> moves = trail.moves;
    moves.insert(moves.end(), spins.begin(), spins.end());
    record(known->second, machine, moves);
  }

  std::string remark_of(const Machine& machine, ThreadId thread) const {
    return program_.remark_text(behaviours_[machine.nodes()[thread]].remark);
  }

  Conclusion judge(const Machine& machine, std::span<const FinalValue> memory, Ending stuck) {
    if (std::optional<ThreadId> thread = machine.find_thread_at(ActionKind::kThrow))
      return {Ending::kThrew, fmt::format("{} threw {}", program_.thread_name(*thread), remark_of(machine, *thread))};
    if (std::optional<ThreadId> thread = machine.find_thread_at(ActionKind::kGiveUp))
      return {Ending::kUnknown, remark_of(machine, *thread)};
    if (machine.have_actors_ended()) return program_.conclude(memory);
    if (const char* doubt = program_.doubt_about_progress()) return {Ending::kUnknown, doubt};
    return {stuck, ""};
  }

  // Concludes if the execution can end in this state, and says whether it can. Lists the moves that go on from it.
  bool examine(const Machine& machine, TrailSource trail, bool reduce) {
    auto history = [&] { return std::span(trail().steps); };
    moves_.clear();
    if (!machine.has_promises() && machine.find_thread_at(ActionKind::kThrow)) {
      conclude(machine, trail(), Ending::kThrew);
      return true;
    }
    machine.list_moves(history, reduce, moves_);
    std::optional<std::vector<Move>> spins = machine.has_promises() ? std::nullopt : machine.find_standstill(history);
    if (!spins || behaviours_.is_outdated()) return false;
    bool is_endless = !spins->empty() || machine.find_thread_at(ActionKind::kSpin);
    conclude(machine, trail(), is_endless ? Ending::kEndless : Ending::kDeadlock, *spins);
    return true;
  }

  // False if it has learnt something that outdates what went before.
  bool walk(size_t longest) {
    Outlook anything;
    Machine machine(behaviours_, anything);
    Trail trail;
    uint64_t run_length = uint64_t{1} << random_() % 6;
    while (!behaviours_.is_outdated() && trail.moves.size() < longest && may_go_on(options_.deadline)) {
      if (examine(machine, [&]() -> const Trail& { return trail; }, false)) break;
      if (!trail.moves.empty() && random_() % run_length != 0) {
        auto is_other = [&](const Move& move) { return move.step.thread != trail.moves.back().step.thread; };
        if (!std::ranges::all_of(moves_, is_other)) std::erase_if(moves_, is_other);
      }
      if (moves_.empty() || behaviours_.is_outdated()) break;
      Move move = moves_[random_() % moves_.size()];
      if (!machine.make(move, [&] { return std::span<const Step>(trail.steps); })) break;
      trail.add(move);
    }
    return renew_if_outdated();
  }

  Pass visit_all_states(int64_t deadline) {
    if (!may_go_on(deadline)) return Pass::kCutShort;
    Outlook outlook(behaviours_);
    std::deque<Machine> waiting{Machine(behaviours_, outlook)};
    size_t waiting_bytes = waiting.front().size_in_bytes();
    StateGraph graph(waiting.front().hash());
    std::vector<uint32_t> exits;
    std::vector<bool> is_real;  // Owes nothing to a promise that may never be kept.
    Machine next = waiting.front();
    for (uint32_t state = 0; !waiting.empty(); ++state, waiting.pop_front()) {
      result_.states = graph.size();
      if (behaviours_.is_outdated()) return Pass::kOutdated;
      if (state % kStatesPerClockRead == 0 && !may_go_on(deadline)) return Pass::kCutShort;
      if (state == next_review_) {
        next_review_ *= 2;
        if (!outlook.is_confirmed_by(Outlook(behaviours_))) return Pass::kTooHopeful;
      }
      if (waiting_bytes + graph.size_in_bytes() > options_.max_bytes) {
        note_limit(fmt::format("its states did not fit in {} MiB", options_.max_bytes >> 20));
        return Pass::kCutShort;
      }
      const Machine& machine = waiting.front();
      std::optional<Trail> trail;
      auto get_trail = [&]() -> const Trail& { return trail ? *trail : trail.emplace(graph.trail_to(state)); };
      is_real.push_back(!machine.has_promises());
      if (examine(machine, get_trail, options_.reduce)) exits.push_back(state);
      for (const Move& move : moves_) {
        if (behaviours_.is_outdated()) return Pass::kOutdated;
        next = machine;
        bool leads_on = next.make(move, [&] { return std::span(get_trail().steps); }).has_value();
        if (next.has_lost_executions())
          note_limit(fmt::format("more than {} stores were in flight at once", WeakMemory::kMaxRecentStores));
        if (!leads_on || !graph.add_edge(state, move, next.hash())) continue;
        waiting.push_back(next);
        waiting_bytes += next.size_in_bytes();
      }
      waiting_bytes -= machine.size_in_bytes();
    }
    if (behaviours_.is_outdated()) return Pass::kOutdated;
    if (!outlook.is_confirmed_by(Outlook(behaviours_))) return Pass::kTooHopeful;
    if (std::optional<uint32_t> trap = graph.find_trap(std::move(exits), is_real))
      conclude_livelock(next.first_state(), graph.trail_to(*trap));
    return Pass::kExhausted;
  }

  void conclude_livelock(Machine machine, const Trail& trail) {
    for (const Move& move : trail.moves) machine.make(move, [] { return std::span<const Step>(); });
    conclude(machine, trail, Ending::kEndless);
  }

  Program& program_;
  const SearchOptions& options_;
  Behaviours behaviours_;
  SearchResult result_;
  std::map<Conclusion, Merit> merits_;
  std::unordered_map<uint64_t, Conclusion> conclusions_;
  uint32_t revision_ = 0;
  // A pass this long looks whether its outlook still holds. So those that are repeated cost little beside the last.
  uint32_t next_review_ = 1024;
  std::mt19937_64 random_;  // The same walks each time.
  std::vector<Move> moves_;
};

}  // namespace

SearchResult search(Program& program, const SearchOptions& options) { return Search(program, options).run(); }

}  // namespace weft::model
