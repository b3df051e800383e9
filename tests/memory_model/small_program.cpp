#include "tests/memory_model/small_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <utility>

namespace weft::small {
namespace {

// No two writes store the same value, and a guard tests for equality. So a store depends on a load, in the sense that
// the search tries out, exactly when it does in the text, which is all that the checker looks at.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  SmallProgram generate() {
    program_.variables = one_of({1, 2, 2, 2, 2, 3, 3});
    if (chance(25)) program_.reference_variable = below(program_.variables);
    program_.threads.resize(one_of({2, 2, 2, 3, 3, 4}));
    // Each program has a character, as a mixture of everything is mostly ordered.
    usual_mode_ = static_cast<Mode>(one_of({0, 0, 0, 1, 2, 3}));
    mixture_ = one_of({0, 25, 25, 100});
    updates_ = one_of({0, 0, 15, 40});
    fences_ = one_of({0, 0, 30, 70});
    reads_come_first_ = chance(30);
    int threads = static_cast<int>(program_.threads.size());
    std::vector<int> lengths(threads, 1);
    for (int accesses = threads, total = 5 + below(4); accesses < total; ++accesses)
      ++lengths[accesses < 2 * threads && chance(70) ? accesses - threads : below(threads)];
    for (int thread = 0; thread < threads; ++thread) fill(program_.threads[thread], lengths[thread]);
    choose_comparands();
    return program_;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  bool chance(int percent) { return below(100) < percent; }
  int one_of(std::initializer_list<int> choices) { return choices.begin()[below(static_cast<int>(choices.size()))]; }
  Mode mode() { return chance(mixture_) ? static_cast<Mode>(below(4)) : usual_mode_; }

  Instruction access(const std::vector<int>& reads, int location) {
    Instruction made{.kind = chance(!reads_come_first_ ? 50
                                    : reads.empty()    ? 95
                                                       : 25)
                                 ? Kind::kLoad
                                 : Kind::kStore,
                     .location = location};
    if (chance(updates_)) made.kind = static_cast<Kind>(static_cast<int>(Kind::kSwap) + below(4));
    Mode chosen = mode();
    if (made.reads()) made.read_mode = chosen;
    if (made.writes()) made.write_mode = chosen;
    if (made.is_update() && chosen == Mode::kOrdered) (chance(50) ? made.read_mode : made.write_mode) = Mode::kPlain;
    if (made.writes()) made.value = made.kind == Kind::kAdd ? uint64_t{16} << ++writes_ : ++writes_;
    if (made.kind == Kind::kStore && !reads.empty() && chance(30))
      made.input = reads[below(static_cast<int>(reads.size()))];
    made.through_final = program_.reference_variable >= 0 && chance(25);
    return made;
  }

  void fill(std::vector<Instruction>& code, int accesses) {
    std::vector<int> reads;
    int monitor = -1, location = below(program_.variables);
    for (int i = 0; i < accesses; ++i) {
      if (monitor < 0 && locks_ < 3 && chance(locks_ == 0 ? 4 : 30)) {
        ++locks_;
        code.push_back({.kind = Kind::kLock, .location = monitor = one_of({0, 0, 1})});
      }
      location = chance(70) ? (location + 1) % program_.variables : below(program_.variables);
      code.push_back(access(reads, location));
      if (code.back().reads()) reads.push_back(static_cast<int>(code.size()) - 1);
      bool is_last = i == accesses - 1;
      if (monitor >= 0 && (is_last || chance(60)))
        code.push_back({.kind = Kind::kUnlock, .location = std::exchange(monitor, -1)});
      if (is_last) break;
      if (program_.reference_variable >= 0 && chance(40)) code.push_back({.kind = Kind::kFreeze});
      if (chance(fences_))
        code.push_back({.kind = static_cast<Kind>(static_cast<int>(Kind::kAcquireFence) + below(3))});
      if (monitor < 0 && !reads.empty() && chance(12))
        code.push_back({.kind = Kind::kEndUnless, .input = reads.back()});
    }
  }

  uint64_t likely_value(int location) {
    std::vector<uint64_t> values{0};
    for (const auto& code : program_.threads) {
      for (const Instruction& each : code) {
        if (each.writes() && each.location == location) values.push_back(each.value);
      }
    }
    return values[below(static_cast<int>(values.size()))];
  }

  void choose_comparands() {
    for (auto& code : program_.threads) {
      for (Instruction& each : code) {
        if (each.is_update()) each.expected = likely_value(each.location);
        if (each.kind == Kind::kEndUnless) each.value = likely_value(code[each.input].location);
      }
    }
  }

  std::mt19937_64 random_;
  SmallProgram program_;
  Mode usual_mode_ = Mode::kPlain;
  int mixture_ = 0, updates_ = 0, fences_ = 0;  // Percentages.
  bool reads_come_first_ = false;               // As load buffering needs.
  int writes_ = 0, locks_ = 0;
};

// About how many executions the checker would try: the choices of sources times the synchronisation orders.
double checking_effort(const SmallProgram& program) {
  double effort = 1;
  int ordered = 0;
  for (const auto& code : program.threads) {
    for (int own = 0; const Instruction& each : code) {
      bool is_volatile = each.read_mode == Mode::kVolatile || each.write_mode == Mode::kVolatile;
      if (is_volatile || each.kind == Kind::kFullFence || each.kind == Kind::kLock) effort *= 1.0 * ++ordered / ++own;
      if (!each.reads()) continue;
      int sources = 1;
      for (const auto& other : program.threads)
        sources += static_cast<int>(
            std::ranges::count_if(other, [&](auto& is) { return is.writes() && is.location == each.location; }));
      effort *= sources;
    }
  }
  return effort;
}

constexpr double kMaxEffort = 100'000;

}  // namespace

SmallProgram random_program(uint64_t seed) {
  for (uint64_t attempt = 0;; ++attempt) {
    SmallProgram program = Generator(seed + (attempt << 32)).generate();
    if (checking_effort(program) <= kMaxEffort) return program;
  }
}

std::string to_text(const SmallProgram& program) {
  constexpr const char* kKinds[] = {"load",     "store",         "swap",          "add",         "exchange",
                                    "weak-cas", "acquire-fence", "release-fence", "full-fence",  "freeze",
                                    "lock",     "unlock",        "end-unless",    "repeat-until"};
  constexpr const char* kModes[] = {"plain", "opaque", "ordered", "volatile"};
  std::string text = fmt::format("references are in variable {}\n", program.reference_variable);
  for (const auto& code : program.threads) {
    text += "thread\n";
    for (int index = 0; const Instruction& each : code) {
      text += fmt::format("  {}: {}", index++, kKinds[static_cast<int>(each.kind)]);
      if (each.reads() || each.writes() || each.kind == Kind::kLock) text += fmt::format(" at {}", each.location);
      if (each.reads()) text += fmt::format(" reading {}", kModes[static_cast<int>(each.read_mode)]);
      if (each.writes()) text += fmt::format(" writing {}", kModes[static_cast<int>(each.write_mode)]);
      if (each.writes() || each.input != kNoInput) text += fmt::format(" value {}", each.value);
      if (each.is_update()) text += fmt::format(" expecting {}", each.expected);
      if (each.input != kNoInput) text += fmt::format(" using {}", each.input);
      text += each.through_final ? " through a final\n" : "\n";
    }
  }
  return text;
}

std::string to_text(const Outcome& outcome) {
  return fmt::format("{}", fmt::join(std::vector<int64_t>(outcome.begin(), outcome.end()), " "));
}

}  // namespace weft::small
