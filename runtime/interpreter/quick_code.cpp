#include "runtime/interpreter/quick_code.h"

#include "base/units.h"
#include "base/virtual_memory.h"
#include "objects/loader_data.h"
#include "runtime/compilation/tiering.h"
#include "runtime/interpreter/interpreter.h"

namespace weft {

bool enter_interpreter_through(std::byte* page) {
  constexpr uint8_t kJumpThroughNextWord[] = {0xff, 0x25, 0, 0, 0, 0};
  std::memcpy(page, kJumpThroughNextWord, sizeof kJumpThroughNextWord);
  std::memcpy(page + sizeof kJumpThroughNextWord, &frame_transitions.enter_interpreter, sizeof(void*));
  if (!protect_memory(page, kPageSize, Protection::kReadExecute)) return false;
  frame_transitions.enter_interpreter = page;
  return true;
}

void prepare_method(Method& method) {
  // Relaxed: the method's class is not published yet.
  method.entry.store_relaxed(frame_transitions.enter_interpreter);
  method.calls_left.store_relaxed(initial_call_count());
  method.loops_left.store_relaxed(initial_loop_count());
}

bool ensure_quick_code(Method& method) {
  if (method.quick_code.load_acquire()) return true;
  auto* copy = static_cast<uint8_t*>(method.holder->loader_data->allocate(method.code.size()));
  if (!copy) return false;
  std::memcpy(copy, method.code.data(), method.code.size());
  if (!method.holder->super && method.is_constructor()) {
    WEFT_CHECK(method.code.size() == 1);
    publish_opcode(copy, Quick::kReturnFromObjectConstructor);
  }
  method.quick_code.publish(copy);
  return true;
}

const LinkedCall* linked_dynamic_call(const Method& method, uint32_t bci) {
  const uint8_t* code = method.quick_code.load_acquire();
  return code ? dynamic_call_at(code + bci) : nullptr;
}

}  // namespace weft
