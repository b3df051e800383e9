// Every decision of a run. Each has a *usual* answer: the thread goes on, a load reads the last store, nothing is
// spurious. A seed draws other answers, and a *schedule* lists them, so that dropping some makes a simpler run.
//
// In text a schedule is "none", or choices with commas between. "2.17t0" reads: at its 17th step, thread 2 makes the
// choice of kind 't' with the answer 0. A thread counts its own steps, so a choice keeps its meaning when others go.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace weft::exploration {

enum class ChoiceKind : char {
  kThread = 't',    // Which thread runs next.
  kStale = 's',     // Which older store a load reads, from 1 for the most recent.
  kBlind = 'b',     // A loop of plain loads never sees a later store.
  kSpurious = 'w',  // A wake-up or the failure of a weak CAS, for no reason.
  kNotify = 'n',    // Which waiter, from 0 for the first.
  kStall = 'd',     // The threads that could run are held up until the next time-out.
};

// A thread, as far as decisions go.
struct Contender {
  uint32_t id = 0;
  uint64_t steps = 0;
  uint64_t priority = 0;
  uint64_t target = 0;  // Stands for the variable or the monitor of its next step.
  bool is_at_application_step = false;
};

class Chooser {
 public:
  // Gives the usual answers.
  Chooser() = default;
  explicit Chooser(uint64_t seed);
  // Nothing if the text is no schedule.
  static std::optional<Chooser> following(std::string_view schedule);

  bool may_choose_stale_loads() const { return stale_odds_ != 0; }
  void admit(Contender& thread);
  // One of `answers`, where 0 is the usual.
  uint32_t choose(const Contender& self, ChoiceKind kind, uint32_t answers = 2);
  Contender& choose_thread(Contender& self, bool gives_way, std::span<Contender* const> runnable, Contender& usual);

  // The unusual answers so far, or nothing if they were too many to keep.
  std::optional<std::string> schedule() const;
  uint64_t fingerprint() const { return fingerprint_; }

 private:
  // PCT is Burckhardt et al., ASPLOS 2010. POS is Yuan et al., CAV 2018.
  enum class Strategy : uint8_t { kFollow, kRandomWalk, kPct, kPos };
  using Occasion = std::tuple<uint32_t, uint64_t, ChoiceKind>;

  uint64_t draw();
  bool happens(uint32_t odds) { return odds != 0 && draw() % odds == 0; }
  uint32_t draw_answer(ChoiceKind kind, uint32_t answers);
  Contender& draw_thread(Contender& self, bool gives_way, std::span<Contender* const> runnable, Contender& usual);
  void record(const Contender& self, ChoiceKind kind, uint32_t answer);

  Strategy strategy_ = Strategy::kFollow;
  std::map<Occasion, uint32_t> script_;
  uint64_t random_ = 0;
  bool preempts_library_ = true;  // Its steps can outnumber the application's by thousands to one.
  uint32_t switch_odds_ = 0, stale_odds_ = 0, spurious_odds_ = 0, stall_odds_ = 0;  // One in so many, or never.
  std::vector<uint64_t> demotions_;  // The contested steps at which PCT puts the running thread last.
  uint64_t contested_steps_ = 0, lowest_priority_ = uint64_t{1} << 62;
  std::vector<std::pair<Occasion, uint32_t>> made_;
  uint64_t fingerprint_ = 0;
};

}  // namespace weft::exploration
