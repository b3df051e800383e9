// Runs a small program for the search.
#pragma once

#include "memory_model/program.h"
#include "tests/memory_model/small_program.h"

namespace weft::small {

class SmallRunner : public model::Program {
 public:
  explicit SmallRunner(SmallProgram program) : program_(std::move(program)) {}

  model::ThreadId actor_count() const override { return static_cast<model::ThreadId>(program_.threads.size()); }
  void restart() override;
  const model::Action& pending_action(model::ThreadId thread) const override { return threads_[thread].pending; }
  model::Snapshot snapshot(model::ThreadId thread) override;
  void advance(model::ThreadId thread, model::Value result) override;
  model::Conclusion conclude(std::span<const model::FinalValue> memory) override;

  bool is_judged(model::Location location) const override {
    return location < static_cast<model::Location>(program_.variables);
  }

  std::string thread_name(model::ThreadId thread) const override { return "T" + std::to_string(thread); }
  std::string location_name(model::Location location) const override { return {"xyzmn"[location]}; }
  std::string value_text(model::Location, model::Value value) const override { return std::to_string(value); }
  std::string position_text(uint32_t position) const override { return "line " + std::to_string(position); }
  std::string remark_text(uint32_t) const override { return ""; }

 private:
  struct Running {
    size_t next = 0;
    std::vector<uint64_t> results;
    model::Action pending;
  };

  void run_to_action(model::ThreadId thread);
  model::Action action_for(const Instruction& instruction, const Running& thread) const;

  SmallProgram program_;
  std::vector<Running> threads_;
};

}  // namespace weft::small
