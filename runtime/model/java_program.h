// A litmus test in Java, as a program for the search. Each run makes a fresh state, and runs the real bytecode on it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "memory_model/program.h"
#include "runtime/model/model_thread.h"

namespace weft::model {

// After set_up(), the thread that owns it stays in a safe region, and is the host of its threads.
class JavaProgram final : public Program {
 public:
  // `harness` is a weft.litmus.Model, and `threads` has a java.lang.Thread for each actor and then one for the rest.
  // A safepoint.
  Result<> set_up(Thread& self, Ref harness, Ref threads, int64_t deadline);
  ~JavaProgram() override;

  ThreadId actor_count() const override { return static_cast<ThreadId>(actor_names_.size()); }
  void restart() override;
  const Action& pending_action(ThreadId thread) const override;
  Snapshot snapshot(ThreadId thread) override;
  void advance(ThreadId thread, Value result) override;
  Conclusion conclude(std::span<const FinalValue> memory) override;
  bool is_judged(Location location) const override { return world_.has_finalizers || world_.heap.is_judged(location); }
  bool take_revision() override { return world_.heap.take_revision(); }
  const char* doubt_about_progress() const override;

  std::string thread_name(ThreadId thread) const override;
  std::string location_name(Location location) const override { return world_.heap.name_of(location); }
  std::string value_text(Location location, Value value) const override { return world_.heap.text_of(location, value); }
  std::string position_text(uint32_t position) const override { return texts_[position]; }
  std::string remark_text(uint32_t remark) const override { return texts_[remark]; }

 private:
  uint32_t number_of(std::string text);
  Result<> find_outcome(Thread& self, std::span<const FinalValue> memory, std::string& outcome);

  ModelWorld world_;
  std::unique_ptr<ModelThread> main_;  // Makes each run's state, and then runs its arbiter.
  std::vector<std::string> actor_names_;
  ObjectName harness_ = 0;
  Method *new_run_ = nullptr, *act_ = nullptr, *outcome_ = nullptr;
  ObjectName run_ = 0;
  // What every actor seems to do if the state could not be made.
  std::optional<Action> failure_to_begin_;
  std::vector<std::string> texts_;
  std::unordered_map<std::string, uint32_t> text_numbers_;
};

}  // namespace weft::model
