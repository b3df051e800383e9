// A slot holds a reference before an instruction if it does on every path to it. Verified code reads no other slot as
// one, and since bits are only lost along a path, a slot that the collector once skipped is never visited afterwards.
//
// The states are kept at the starts of blocks only, equal ones once, and a query replays the few instructions from
// there. Locals that never hold a reference have no bit.
#include "objects/reference_maps.h"

#include <algorithm>
#include <memory>
#include <queue>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/check.h"
#include "objects/bytecodes.h"
#include "objects/descriptor.h"
#include "objects/loader_data.h"

namespace weft {
namespace {

constexpr uint32_t words_for_bits(size_t bits) { return static_cast<uint32_t>((bits + 63) / 64); }

template <typename Visit>
void for_each_reference_argument(const Method& method, Visit&& visit) {
  uint32_t slot = 0;
  if (!method.is_static()) visit(slot++);
  for_each_parameter(method.descriptor->view(), [&](std::string_view parameter) {
    BasicType type = basic_type_of(parameter[0]);
    if (type == BasicType::kReference) visit(slot);
    slot += slots_of(type);
  });
}

// A bit for each of the locals that can hold a reference, then one for each operand. Bits above the top are clear.
class SlotBits {
 public:
  SlotBits(const Method& method, std::span<const uint16_t> locals)
      : method_(method), locals_(locals), top_(locals.size()) {
    uint32_t capacity = words_for_bits(locals.size() + method.max_stack + 1);
    if (capacity <= std::size(small_)) return;
    large_.resize(capacity);
    words_ = large_.data();
  }
  SlotBits(const SlotBits&) = delete;

  uint32_t depth() const { return static_cast<uint32_t>(top_ - locals_.size()); }
  std::span<const uint64_t> words() const { return {words_, words_for_bits(top_)}; }
  bool get(size_t bit) const { return words_[bit / 64] >> (bit % 64) & 1; }

  void assign(const uint64_t* words, uint32_t depth) {
    std::fill_n(words_, words_for_bits(top_), 0);
    top_ = locals_.size() + depth;
    std::copy_n(words, words_for_bits(top_), words_);
  }
  // The locals of `thrower`, and the exception as the one operand.
  void catch_from(const SlotBits& thrower) {
    assign(thrower.words_, 0);
    words_[top_ / 64] &= (uint64_t{1} << (top_ % 64)) - 1;
    push(true);
  }
  void set_local(uint32_t index, bool is_reference) {
    auto found = std::lower_bound(locals_.begin(), locals_.end(), index);
    if (found != locals_.end() && *found == index) set(found - locals_.begin(), is_reference);
  }

  // Returns whether a local may have stopped holding a reference.
  bool execute(uint32_t bci) {
    Opcode opcode = opcode_at(method_.code, bci);
    if (is_shuffle(opcode)) {
      StackShuffle shuffle = shuffle_of(opcode);
      bool taken[4];
      for (uint32_t i = shuffle.pops; i-- > 0;) taken[i] = pop();
      for (const char* pushed = shuffle.pushes; *pushed; ++pushed) push(taken[*pushed - '0']);
      return false;
    }
    StackEffect effect = stack_effect_at(*method_.pool, method_.code, bci);
    for (uint32_t i = 0; i < effect.popped_slots; ++i) pop();
    for (uint32_t i = 0; i < slots_of(effect.result); ++i) push(effect.result == BasicType::kReference);
    std::optional<LocalAccess> access = local_access_at(method_.code, bci);
    if (!access || !access->is_store()) return false;
    for (uint32_t i = 0; i < effect.popped_slots; ++i) set_local(access->index + i, access->opcode == Opcode::kAstore);
    return access->opcode != Opcode::kAstore;
  }

 private:
  void set(size_t bit, bool value) {
    words_[bit / 64] = (words_[bit / 64] & ~(uint64_t{1} << (bit % 64))) | uint64_t{value} << (bit % 64);
  }
  void push(bool is_reference) { set(top_++, is_reference); }
  bool pop() {
    WEFT_ASSERT(depth() > 0);
    bool was_reference = get(--top_);
    set(top_, false);
    return was_reference;
  }

  const Method& method_;
  std::span<const uint16_t> locals_;
  size_t top_;
  uint64_t small_[4] = {};
  std::vector<uint64_t> large_;
  uint64_t* words_ = small_;
};

struct MapBlock {
  static constexpr uint32_t kUnreached = UINT32_MAX;

  uint16_t start = 0;
  uint16_t depth = 0;
  uint32_t first_word = kUnreached;
};

}  // namespace

class ReferenceMaps {
 public:
  std::vector<uint16_t> locals;  // Those that ever hold a reference, ascending.
  std::vector<MapBlock> blocks;
  std::vector<uint64_t> words;

  size_t block_at(uint32_t bci) const {
    auto after = std::upper_bound(blocks.begin(), blocks.end(), bci,
                                  [](uint32_t wanted, const MapBlock& block) { return wanted < block.start; });
    return after - blocks.begin() - 1;
  }
};

namespace {

// Any number of handlers may cover any number of blocks. So a block does not throw to its handlers directly, but to
// the spans of a segment tree that it lies in, and each handler takes from the few spans that make up its range.
class ReferenceFlow {
 public:
  ReferenceFlow(const Method& method, ReferenceMaps& maps) : method_(method), maps_(maps) {}

  void run() {
    find_locals_and_blocks();
    find_spans();
    is_waiting_.resize(maps_.blocks.size());
    SlotBits state(method_, maps_.locals);
    SlotBits thrown(method_, maps_.locals);
    for_each_reference_argument(method_, [&](uint32_t slot) { state.set_local(slot, true); });
    merge_into(0, state);
    // Whole sweeps in code order, which for compiled Java is close to reverse postorder. Going back at once for each
    // lost bit would pass over a loop as often as it has locals.
    while (!next_sweep_.empty()) {
      std::swap(sweep_, next_sweep_);
      while (!sweep_.empty()) {
        current_ = sweep_.top();
        sweep_.pop();
        is_waiting_[current_] = false;
        flow_through(current_, state, thrown);
      }
      current_ = SIZE_MAX;
      merge_into_handlers(thrown);
    }
    share_equal_states();
  }

 private:
  struct Span {
    MapBlock thrown;
    std::vector<size_t> handlers;
    bool has_changed = false;
  };
  using Sweep = std::priority_queue<size_t, std::vector<size_t>, std::greater<>>;

  // Straight code is cut at about this many bytes, more if the states are wide, to bound the replay.
  static constexpr uint32_t kBlockBytes = 24;

  void find_locals_and_blocks() {
    Bytes code = method_.code;
    std::vector<uint16_t>& locals = maps_.locals;
    std::vector<bool> starts(code.size() + 1);
    starts[0] = true;
    for (const ExceptionHandler& entry : method_.handlers)
      starts[entry.start] = starts[entry.end] = starts[entry.handler] = true;
    for_each_reference_argument(method_, [&](uint32_t slot) { locals.push_back(static_cast<uint16_t>(slot)); });
    for (uint32_t bci = 0; bci < code.size(); bci += instruction_length(code, bci)) {
      for_each_jump_target(code, bci, [&](uint32_t target) { starts[target] = true; });
      std::optional<LocalAccess> access = local_access_at(code, bci);
      if (access && access->opcode == Opcode::kAstore) locals.push_back(access->index);
    }
    std::sort(locals.begin(), locals.end());
    locals.erase(std::unique(locals.begin(), locals.end()), locals.end());
    locals.shrink_to_fit();

    uint32_t longest = kBlockBytes + 2 * words_for_bits(locals.size() + method_.max_stack);
    for (uint32_t bci = 0; bci < code.size(); bci += instruction_length(code, bci)) {
      if (starts[bci] || bci - maps_.blocks.back().start >= longest)
        maps_.blocks.push_back({.start = static_cast<uint16_t>(bci)});
    }
    maps_.blocks.shrink_to_fit();
  }

  // Span n has the halves 2n and 2n + 1, and the last spans are the blocks.
  void find_spans() {
    if (method_.handlers.empty()) return;
    const size_t count = maps_.blocks.size();
    spans_.resize(2 * count);
    for (const ExceptionHandler& entry : method_.handlers) {
      const size_t handler = maps_.block_at(entry.handler);
      size_t first = count + maps_.block_at(entry.start), end = count + maps_.block_at(entry.end - 1) + 1;
      for (; first < end; first /= 2, end /= 2) {
        if (first % 2 == 1) spans_[first++].handlers.push_back(handler);
        if (end % 2 == 1) spans_[--end].handlers.push_back(handler);
      }
    }
  }

  void flow_through(size_t index, SlotBits& state, SlotBits& thrown) {
    Bytes code = method_.code;
    MapBlock block = maps_.blocks[index];
    size_t end = index + 1 < maps_.blocks.size() ? maps_.blocks[index + 1].start : code.size();
    state.assign(maps_.words.data() + block.first_word, block.depth);
    bool handlers_are_behind = true;
    for (uint32_t bci = block.start; bci < end; bci += instruction_length(code, bci)) {
      if (handlers_are_behind) merge_into_spans(index, state, thrown);
      handlers_are_behind = state.execute(bci);
      for_each_jump_target(code, bci, [&](uint32_t target) { merge_into(maps_.block_at(target), state); });
      if (!falls_through(opcode_at(code, bci))) return;
    }
    if (end < code.size()) merge_into(index + 1, state);
  }

  void merge_into_spans(size_t block, const SlotBits& state, SlotBits& thrown) {
    if (spans_.empty()) return;
    bool prepared = false;
    for (size_t index = maps_.blocks.size() + block; index > 0; index /= 2) {
      Span& span = spans_[index];
      if (span.handlers.empty()) continue;
      if (!std::exchange(prepared, true)) thrown.catch_from(state);
      if (meet(span.thrown, thrown) && !std::exchange(span.has_changed, true)) changed_spans_.push_back(&span);
    }
  }

  void merge_into_handlers(SlotBits& thrown) {
    for (Span* span : changed_spans_) {
      span->has_changed = false;
      thrown.assign(maps_.words.data() + span->thrown.first_word, span->thrown.depth);
      for (size_t handler : span->handlers) merge_into(handler, thrown);
    }
    changed_spans_.clear();
  }

  void merge_into(size_t index, const SlotBits& state) {
    if (!meet(maps_.blocks[index], state) || is_waiting_[index]) return;
    is_waiting_[index] = true;
    (index > current_ ? sweep_ : next_sweep_).push(index);
  }

  // Returns whether that changed the block's state.
  bool meet(MapBlock& block, const SlotBits& state) {
    std::span<const uint64_t> incoming = state.words();
    uint64_t lost = 0;
    if (block.first_word == MapBlock::kUnreached) {
      block.first_word = static_cast<uint32_t>(maps_.words.size());
      block.depth = static_cast<uint16_t>(state.depth());
      maps_.words.insert(maps_.words.end(), incoming.begin(), incoming.end());
      lost = 1;
    }
    WEFT_CHECK(block.depth == state.depth());
    uint64_t* known = maps_.words.data() + block.first_word;
    for (size_t i = 0; i < incoming.size(); ++i) {
      lost |= known[i] & ~incoming[i];
      known[i] &= incoming[i];
    }
    return lost != 0;
  }

  void share_equal_states() {
    std::vector<uint64_t> distinct;
    std::unordered_map<std::string_view, uint32_t> seen;
    for (MapBlock& block : maps_.blocks) {
      if (block.first_word == MapBlock::kUnreached) continue;
      std::span<const uint64_t> state(maps_.words.data() + block.first_word,
                                      words_for_bits(maps_.locals.size() + block.depth));
      auto [entry, is_new] = seen.try_emplace({reinterpret_cast<const char*>(state.data()), state.size_bytes()},
                                              static_cast<uint32_t>(distinct.size()));
      if (is_new) distinct.insert(distinct.end(), state.begin(), state.end());
      block.first_word = entry->second;
    }
    distinct.shrink_to_fit();
    maps_.words = std::move(distinct);
  }

  const Method& method_;
  ReferenceMaps& maps_;
  std::vector<Span> spans_;
  std::vector<Span*> changed_spans_;
  Sweep sweep_, next_sweep_;
  size_t current_ = SIZE_MAX;
  std::vector<bool> is_waiting_;
};

const ReferenceMaps& reference_maps_of(Method& method) {
  // Pairs with the release in publish() below.
  if (const ReferenceMaps* known = method.reference_maps.load_acquire()) return *known;
  auto maps = std::make_unique<ReferenceMaps>();
  ReferenceFlow(method, *maps).run();
  ReferenceMaps* winner = method.reference_maps.publish(maps.get());
  if (winner == maps.get())
    method.pool->loader_data->on_free([](void* owned) { delete static_cast<ReferenceMaps*>(owned); }, maps.release());
  return *winner;
}

}  // namespace

void visit_frame_references(InterpretedFrame& frame, FunctionRef<void(Ref*)> visit) {
  Method& method = *frame.method;
  auto visit_local = [&](uint32_t index) { visit(reinterpret_cast<Ref*>(frame.locals() - index)); };
  if (frame.locked) visit(&frame.locked);
  if (!frame.pc) return for_each_reference_argument(method, visit_local);

  const ReferenceMaps& maps = reference_maps_of(method);
  uint32_t wanted = frame.bci();
  const MapBlock& block = maps.blocks[maps.block_at(wanted)];
  WEFT_CHECK(block.first_word != MapBlock::kUnreached);
  SlotBits state(method, maps.locals);
  state.assign(maps.words.data() + block.first_word, block.depth);
  for (uint32_t bci = block.start; bci < wanted; bci += instruction_length(method.code, bci)) state.execute(bci);
  WEFT_CHECK(frame.stack_depth <= state.depth());

  for (size_t i = 0; i < maps.locals.size(); ++i) {
    if (state.get(i)) visit_local(maps.locals[i]);
  }
  for (uint32_t i = 0; i < frame.stack_depth; ++i) {
    if (state.get(maps.locals.size() + i)) visit(reinterpret_cast<Ref*>(frame.stack() - i));
  }
}

}  // namespace weft
