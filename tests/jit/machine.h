// Runs generated code without a VM: a thread, its two stacks, and runtime entries that record what reached them.
#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "base/flags.h"
#include "jit/backend.h"
#include "objects/class.h"
#include "objects/compiled_frame.h"
#include "threads/attach.h"

namespace weft::jit {

struct Outcome {
  enum Kind { kReturned, kThrew, kDeoptimized, kInterpreted } kind = kReturned;
  Slot result = 0;  // Or, when deoptimised, CompiledFrame::call_result().
  uint16_t reason = kNoReason;
  std::vector<Scope> scopes;
};

class MachineTest : public testing::Test {
 public:
  // The test that is running.
  static MachineTest& current() { return *current_; }

  // Each gives a Method that can be called, and lasts as long as the test.
  Method& compile(Graph& graph);
  // $0, $1 and so on in `text` stand for the addresses in decimal.
  Method& compile(std::string_view text, std::initializer_list<const void*> addresses = {});
  Outcome run(Method& method, std::span<const Slot> arguments);
  template <typename... Values>
  Outcome run(Method& method, Values... values) {
    std::vector<Slot> slots;
    ((slots.push_back(to_slot(values)),
      slots.resize(slots.size() + (std::is_arithmetic_v<Values> && sizeof values == 8))),
     ...);
    return run(method, std::span<const Slot>(slots));
  }
  template <typename R, typename... Values>
  R result_of(Method& method, Values... values) {
    Outcome outcome = run(method, values...);
    EXPECT_EQ(outcome.kind, Outcome::kReturned);
    return from_slot<R>(outcome.result);
  }

  // Zeroed, below 2 GiB, and aligned for a class.
  template <typename T>
  T* allocate_low(size_t size = sizeof(T)) {
    return static_cast<T*>(allocate_low_bytes(size));
  }
  Class& new_class(const Class* super = nullptr);
  Ref new_object(const Class& klass);

  AttachedThread self;
  // Stands in for the slow paths of both kinds of allocation; the length of an instance is -1.
  Ref (*allocate_slowly)(Thread& self, const Class& klass, int32_t length) = nullptr;

 protected:
  MachineTest();
  ~MachineTest() override;

 private:
  void* allocate_low_bytes(size_t size);

  static inline MachineTest* current_ = nullptr;
  Flags saved_flags_ = flags;
  RuntimeEntries saved_entries_ = runtime_entries;
  FrameTransitions saved_transitions_ = frame_transitions;
  uint8_t* saved_cards_;
  std::span<std::byte> low_memory_;
  size_t low_used_ = 0;
  std::vector<CompiledCode*> codes_;
};

inline CompiledFrame newest_frame(const Thread& self) { return CompiledFrame(self.last_frame.return_slot()); }

template <typename R, typename... Parameters>
const void* address_of(R (*function)(Parameters...)) {
  return reinterpret_cast<const void*>(function);
}

}  // namespace weft::jit
