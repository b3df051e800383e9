#include "tests/memory_model/small_runner.h"

#include <algorithm>

namespace weft::small {

using model::ActionKind;
using model::ThreadId;

constexpr model::Location kFirstMonitor = 3;

void SmallRunner::restart() {
  threads_.assign(actor_count(), {});
  for (ThreadId thread = 0; thread < actor_count(); ++thread) {
    threads_[thread].results.assign(program_.threads[thread].size(), kSkipped);
    run_to_action(thread);
  }
}

model::Snapshot SmallRunner::snapshot(ThreadId thread) {
  uint64_t fingerprint = threads_[thread].next;
  for (uint64_t result : threads_[thread].results) fingerprint = model::mix(fingerprint, result);
  return {fingerprint, static_cast<uint32_t>(threads_[thread].next + 1), 0};
}

void SmallRunner::advance(ThreadId thread, model::Value result) {
  threads_[thread].results[threads_[thread].next++] = result;
  run_to_action(thread);
}

void SmallRunner::run_to_action(ThreadId id) {
  Running& thread = threads_[id];
  const std::vector<Instruction>& code = program_.threads[id];
  while (thread.next < code.size() && code[thread.next].kind >= Kind::kEndUnless) {
    const Instruction& test = code[thread.next++];
    if (thread.results[test.input] == test.value) continue;
    thread.next = test.kind == Kind::kEndUnless ? code.size() : test.input;
    std::fill(thread.results.begin() + static_cast<ptrdiff_t>(thread.next), thread.results.end(), kSkipped);
  }
  thread.pending = thread.next < code.size() ? action_for(code[thread.next], thread) : model::Action();
}

model::Action SmallRunner::action_for(const Instruction& instruction, const Running& thread) const {
  auto location = static_cast<model::Location>(instruction.location);
  auto access = [&](ActionKind kind, UpdateKind update = UpdateKind::kSet) -> model::Action {
    bool has_input = instruction.input != kNoInput;
    return {.kind = kind,
            .load_mode = static_cast<AccessMode>(instruction.read_mode),
            .store_mode = static_cast<AccessMode>(instruction.write_mode),
            .is_reference = instruction.location == program_.reference_variable,
            .through_final = instruction.through_final,
            .location = location,
            .update = {update, 8,
                       has_input ? instruction.value_given(thread.results[instruction.input]) : instruction.value,
                       instruction.expected}};
  };
  switch (instruction.kind) {
    case Kind::kLoad: return access(ActionKind::kLoad);
    case Kind::kStore: return access(ActionKind::kStore);
    case Kind::kSwap: return access(ActionKind::kUpdate);
    case Kind::kAdd: return access(ActionKind::kUpdate, UpdateKind::kAdd);
    case Kind::kExchange: return access(ActionKind::kUpdate, UpdateKind::kCompareAndExchange);
    case Kind::kWeakCas: return access(ActionKind::kUpdate, UpdateKind::kWeakCompareAndSet);
    case Kind::kAcquireFence: return {.kind = ActionKind::kFence, .fence = Fence::kAcquire};
    case Kind::kReleaseFence: return {.kind = ActionKind::kFence, .fence = Fence::kRelease};
    case Kind::kFullFence: return {.kind = ActionKind::kFence, .fence = Fence::kFull};
    case Kind::kLock: return {.kind = ActionKind::kLock, .location = kFirstMonitor + location};
    case Kind::kUnlock: return {.kind = ActionKind::kUnlock, .location = kFirstMonitor + location};
    default: return {.kind = ActionKind::kFreeze};
  }
}

model::Conclusion SmallRunner::conclude(std::span<const model::FinalValue> memory) {
  Outcome outcome;
  for (ThreadId thread = 0; thread < actor_count(); ++thread) {
    for (size_t i = 0; i < program_.threads[thread].size(); ++i) {
      if (program_.threads[thread][i].reads()) outcome.push_back(threads_[thread].results[i]);
    }
  }
  size_t first = outcome.size();
  outcome.resize(first + program_.variables);
  for (auto [location, value] : memory) outcome[first + location] = value;
  return {model::Ending::kCompleted, to_text(outcome)};
}

}  // namespace weft::small
