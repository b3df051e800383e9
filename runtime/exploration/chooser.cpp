#include "runtime/exploration/chooser.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "memory_model/action.h"

namespace weft::exploration {
namespace {

constexpr size_t kMostChoicesKept = 100'000;
constexpr uint64_t kHighPriority = uint64_t{1} << 63;

}  // namespace

// A program's length is not known beforehand, so the odds and PCT's horizon are spread over orders of magnitude.
Chooser::Chooser(uint64_t seed) : random_(model::mix(0, seed)) {
  constexpr Strategy kStrategies[] = {Strategy::kRandomWalk, Strategy::kPct, Strategy::kPos};
  strategy_ = kStrategies[seed % std::size(kStrategies)];
  switch_odds_ = 1 << draw() % 8;
  if (happens(2)) stale_odds_ = 2 << draw() % 4;
  if (happens(4)) spurious_odds_ = 4 << draw() % 3;
  if (happens(4)) stall_odds_ = 1 << draw() % 7;
  preempts_library_ = !happens(3);
  uint64_t horizon = uint64_t{16} << draw() % (happens(2) ? 4 : 14);
  for (uint64_t count = draw() % 4 + 1; count > 0; --count) demotions_.push_back(draw() % horizon);
}

std::optional<Chooser> Chooser::following(std::string_view schedule) {
  Chooser chooser;
  if (schedule == "none") return chooser;
  for (std::string_view choice : split_text(schedule, ',')) {
    size_t dot = choice.find('.'), letter = choice.find_first_of("tsbwnd");
    if (letter == std::string_view::npos || dot > letter) return std::nullopt;
    auto thread = parse_number<uint32_t>(choice.substr(0, dot));
    auto step = parse_number<uint64_t>(choice.substr(dot + 1, letter - dot - 1));
    auto answer = parse_number<uint32_t>(choice.substr(letter + 1));
    if (!thread || !step || !answer) return std::nullopt;
    auto kind = static_cast<ChoiceKind>(choice[letter]);
    chooser.script_[{*thread, *step, kind}] = *answer;
    if (kind == ChoiceKind::kStale) chooser.stale_odds_ = 1;
  }
  return chooser;
}

uint64_t Chooser::draw() { return model::mix(model::mix(0, ++random_), 0); }

void Chooser::admit(Contender& thread) { thread.priority = draw() | kHighPriority; }

uint32_t Chooser::draw_answer(ChoiceKind kind, uint32_t answers) {
  switch (kind) {
    case ChoiceKind::kStale: return happens(stale_odds_) ? 1 + draw() % (answers - 1) : 0;
    case ChoiceKind::kBlind: return stale_odds_ != 0 && happens(2);
    case ChoiceKind::kSpurious: return happens(spurious_odds_);
    case ChoiceKind::kStall: return happens(stall_odds_);
    default: return draw() % answers;
  }
}

uint32_t Chooser::choose(const Contender& self, ChoiceKind kind, uint32_t answers) {
  if (answers < 2) return 0;
  uint32_t answer = 0;
  if (strategy_ != Strategy::kFollow)
    answer = draw_answer(kind, answers);
  else if (auto listed = script_.find({self.id, self.steps, kind}); listed != script_.end())
    answer = std::min(listed->second, answers - 1);
  if (answer != 0) record(self, kind, answer);
  return answer;
}

Contender& Chooser::draw_thread(Contender& self, bool gives_way, std::span<Contender* const> runnable,
                                Contender& usual) {
  if (&usual == &self && !self.is_at_application_step && !preempts_library_) return self;
  if (strategy_ == Strategy::kRandomWalk)
    return &usual == &self && !happens(switch_odds_) ? self : *runnable[draw() % runnable.size()];
  if (strategy_ == Strategy::kPos)
    admit(self);
  else if (std::ranges::count(demotions_, contested_steps_++) != 0 || gives_way)
    self.priority = --lowest_priority_;
  Contender& first = **std::ranges::max_element(runnable, {}, &Contender::priority);
  if (strategy_ == Strategy::kPos) {
    for (Contender* other : runnable) {
      if (other->target == first.target) admit(*other);
    }
  }
  return first;
}

Contender& Chooser::choose_thread(Contender& self, bool gives_way, std::span<Contender* const> runnable,
                                  Contender& usual) {
  Contender* chosen = &usual;
  if (strategy_ != Strategy::kFollow) {
    if (runnable.size() > 1 || &usual != &self) chosen = &draw_thread(self, gives_way, runnable, usual);
  } else if (auto listed = script_.find({self.id, self.steps, ChoiceKind::kThread}); listed != script_.end()) {
    if (auto found = std::ranges::find(runnable, listed->second, &Contender::id); found != runnable.end())
      chosen = *found;
  }
  if (chosen != &usual) record(self, ChoiceKind::kThread, chosen->id);
  return *chosen;
}

void Chooser::record(const Contender& self, ChoiceKind kind, uint32_t answer) {
  for (uint64_t part : {uint64_t{self.id}, self.steps, static_cast<uint64_t>(kind), uint64_t{answer}})
    fingerprint_ = model::mix(fingerprint_, part);
  if (made_.size() <= kMostChoicesKept) made_.emplace_back(Occasion{self.id, self.steps, kind}, answer);
}

std::optional<std::string> Chooser::schedule() const {
  if (made_.size() > kMostChoicesKept) return std::nullopt;
  std::string text;
  for (const auto& [occasion, answer] : made_) {
    auto [thread, step, kind] = occasion;
    text += fmt::format("{}{}.{}{}{}", text.empty() ? "" : ",", thread, step, static_cast<char>(kind), answer);
  }
  return text.empty() ? "none" : text;
}

}  // namespace weft::exploration
