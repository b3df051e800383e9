#include "jit/frontend/flow_analysis.h"

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "objects/bytecodes.h"

namespace weft::jit {
namespace {

constexpr FlowAnalysis::BlockIndex kNoBlock = ~0u;
constexpr uint64_t kStepsOfAnEdge = 64, kStepsOfAnInstruction = 8;

// Whether compiled code can go from the instruction to a handler. A failing monitorexit deoptimises instead, which
// keeps the handler that javac puts around one from being a loop.
bool may_reach_handler(weft::Opcode opcode) {
  using enum weft::Opcode;
  if (opcode == kMonitorExit || opcode == kWide) return false;
  return is_between(opcode, kLdc, kLdc2W) || is_between(opcode, kIaload, kSaload) ||
         is_between(opcode, kIastore, kSastore) || is_between(opcode, kIdiv, kLdiv) ||
         is_between(opcode, kIrem, kLrem) || is_between(opcode, kGetStatic, kMultiAnewArray);
}

}  // namespace

// Blocks in bytecode order until order_blocks() has run, and then in their final one.
struct FlowAnalysis::Graph {
  struct Edge {
    BlockIndex from, to;
  };

  std::vector<bool> starts_block;
  std::vector<uint32_t> instructions;  // Their bcis.
  std::vector<Edge> edges;             // Sorted by `from` until the blocks are ordered.
  std::vector<uint32_t> first_edge;
};

FlowAnalysis::FlowAnalysis(const Method& method, std::optional<uint32_t> osr_bci, uint64_t most_steps)
    : method_(method), osr_bci_(osr_bci), most_steps_(most_steps), words_(method.max_locals / 64 + 1) {
  Graph graph;
  find_blocks(graph);
  link_blocks(graph);
  if (!is_complete()) return;
  order_blocks(graph);
  find_loops(graph);
  find_live_locals(graph);
  // For type_of_local.
  for (uint32_t local = 0; osr_bci && local < method.max_locals; ++local) {
    if (is_live(*osr_bci, local)) spend(graph.instructions.size() * method.handlers.size() / 2);
  }
}

// An on-stack replacement enters an inner loop, so the loops around it would share its header. Edges that come from
// before the header go through the empty entry block, which becomes the header of those.
FlowAnalysis::BlockIndex FlowAnalysis::successor(const Block& from, uint32_t bci) const {
  return bci == osr_bci_ && from.start < bci ? 0 : block_at_[bci];
}

void FlowAnalysis::find_blocks(Graph& graph) const {
  Bytes code = method_.code;
  graph.starts_block.resize(code.size() + 1);
  graph.instructions.reserve(code.size());
  auto start_block = [&](uint32_t bci) { graph.starts_block[bci] = true; };
  start_block(0);
  start_block(osr_bci_.value_or(0));
  for (const ExceptionHandler& handler : method_.handlers) {
    for (uint32_t bci : {handler.start, handler.end, handler.handler}) start_block(bci);
  }
  for (uint32_t bci = 0; bci < code.size();) {
    graph.instructions.push_back(bci);
    weft::Opcode opcode = opcode_at(code, bci);
    for_each_jump_target(code, bci, start_block);
    bci += instruction_length(code, bci);
    if (is_branch(opcode) || !falls_through(opcode)) start_block(bci);
  }
}

void FlowAnalysis::link_blocks(Graph& graph) {
  Bytes code = method_.code;
  block_at_.assign(code.size() + 1, kNoBlock);
  if (osr_bci_) blocks_.push_back({.start = *osr_bci_, .end = *osr_bci_});
  for (uint32_t bci : graph.instructions) {
    if (graph.starts_block[bci]) {
      block_at_[bci] = static_cast<BlockIndex>(blocks_.size());
      blocks_.push_back({.start = bci});
    }
    blocks_.back().end = bci + instruction_length(code, bci);
  }

  // The search takes a block's edges in this order and the result is reversed, so handlers come after the normal path
  // and a branch's target after its fall-through.
  for (BlockIndex index = 0; index < blocks_.size(); ++index) {
    if (!spend(method_.handlers.size())) return;
    const Block& block = blocks_[index];
    graph.first_edge.push_back(static_cast<uint32_t>(graph.edges.size()));
    auto link = [&](uint32_t bci) {
      spend(kStepsOfAnEdge);
      // Code that runs off its end is unreachable.
      if (bci < code.size()) graph.edges.push_back({index, successor(block, bci)});
    };
    if (block.start == block.end) {
      link(block.start);
      continue;
    }
    uint32_t last = block.start;
    bool may_throw = false;
    for (uint32_t bci = block.start; bci < block.end; bci += instruction_length(code, bci)) {
      may_throw |= may_reach_handler(opcode_at(code, bci));
      last = bci;
    }
    for (const ExceptionHandler& handler : method_.handlers) {
      if (may_throw && covers(handler, block.start)) link(handler.handler);
    }
    for_each_jump_target(code, last, link);
    if (falls_through(opcode_at(code, last))) link(block.end);
  }
  graph.first_edge.push_back(static_cast<uint32_t>(graph.edges.size()));
}

void FlowAnalysis::order_blocks(Graph& graph) {
  struct Visit {
    BlockIndex block;
    uint32_t next_edge;
  };
  std::vector<BlockIndex> position(blocks_.size(), kNoBlock), postorder;
  std::vector<Visit> path = {{0, 0}};
  position[0] = 0;
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.next_edge == graph.first_edge[visit.block + 1]) {
      postorder.push_back(visit.block);
      path.pop_back();
    } else if (BlockIndex next = graph.edges[visit.next_edge++].to; position[next] == kNoBlock) {
      position[next] = 0;
      path.push_back({next, graph.first_edge[next]});
    }
  }

  std::vector<Block> ordered;
  ordered.reserve(postorder.size());
  for (size_t i = postorder.size(); i-- > 0;) {
    position[postorder[i]] = static_cast<BlockIndex>(ordered.size());
    ordered.push_back(blocks_[postorder[i]]);
  }
  for (BlockIndex index = 0; index < blocks_.size(); ++index) {
    if (blocks_[index].start != blocks_[index].end) block_at_[blocks_[index].start] = position[index];
  }
  blocks_ = std::move(ordered);
  std::erase_if(graph.edges, [&](Graph::Edge edge) { return position[edge.from] == kNoBlock; });
  for (Graph::Edge& edge : graph.edges) {
    edge = {position[edge.from], position[edge.to]};
    if (edge.to <= edge.from) blocks_[edge.to].is_loop_header = true;
  }
}

// A loop is what reaches a backward edge without passing its header. It has a second entry if that includes a block
// that precedes the header.
void FlowAnalysis::find_loops(const Graph& graph) {
  if (std::none_of(blocks_.begin(), blocks_.end(), [](const Block& block) { return block.is_loop_header; })) return;
  std::vector<std::vector<BlockIndex>> predecessors(blocks_.size());
  for (Graph::Edge edge : graph.edges) predecessors[edge.to].push_back(edge.from);

  std::vector<BlockIndex> seen_for(blocks_.size(), kNoBlock), pending;
  for (BlockIndex header = 0; header < blocks_.size(); ++header) {
    if (!blocks_[header].is_loop_header) continue;
    blocks_[header].loop = loop_count_++;
    assigned_.resize(size_t{loop_count_} * words_);
    uint64_t* assigned = &assigned_[size_t{blocks_[header].loop} * words_];
    seen_for[header] = header;
    pending = {header};
    while (!pending.empty()) {
      BlockIndex index = pending.back();
      pending.pop_back();
      Block& block = blocks_[index];
      if (!spend(kStepsOfAnInstruction * (block.end - block.start) + predecessors[index].size())) return;
      ++block.loop_depth;
      for (uint32_t bci = block.start; bci < block.end; bci += instruction_length(method_.code, bci)) {
        std::optional<LocalAccess> access = local_access_at(method_.code, bci);
        if (access && !access->is_load()) assigned[access->index / 64] |= uint64_t{1} << (access->index % 64);
      }
      for (BlockIndex predecessor : predecessors[index]) {
        if (predecessor < header) {
          is_reducible_ &= index == header;
        } else if (std::exchange(seen_for[predecessor], header) != header) {
          pending.push_back(predecessor);
        }
      }
    }
  }
}

// The interpreter takes over from any instruction, so this counts every handler, whatever the edges say.
void FlowAnalysis::find_live_locals(const Graph& graph) {
  Bytes code = method_.code;
  live_.resize((code.size() + 1) * words_);
  std::vector<uint64_t> live(words_), caught(words_);
  auto add_live_at = [&](std::vector<uint64_t>& set, uint32_t bci) {
    for (uint32_t word = 0; word < words_; ++word) set[word] |= live_[size_t{bci} * words_ + word];
  };

  for (bool changed = true; changed;) {
    changed = false;
    bool reads_earlier_code = false;
    auto flow_from = [&](std::vector<uint64_t>& set, uint32_t bci, uint32_t target) {
      reads_earlier_code |= target <= bci;
      spend(words_);
      add_live_at(set, target);
    };
    uint32_t next = static_cast<uint32_t>(code.size());
    for (size_t i = graph.instructions.size(); i-- > 0; next = graph.instructions[i]) {
      uint32_t bci = graph.instructions[i];
      if (!spend(kStepsOfAnInstruction + words_)) return;
      if (graph.starts_block[next]) {
        spend(method_.handlers.size());
        std::fill(caught.begin(), caught.end(), 0);
        for (const ExceptionHandler& handler : method_.handlers) {
          if (covers(handler, bci)) flow_from(caught, bci, handler.handler);
        }
        if (!falls_through(opcode_at(code, bci))) std::fill(live.begin(), live.end(), 0);
        for_each_jump_target(code, bci, [&](uint32_t target) { flow_from(live, bci, target); });
      }
      if (std::optional<LocalAccess> access = local_access_at(code, bci)) {
        uint64_t bit = uint64_t{1} << (access->index % 64);
        uint64_t& word = live[access->index / 64];
        word = access->is_store() ? word & ~bit : word | bit;
      }
      for (uint32_t word = 0; word < words_; ++word) {
        live[word] |= caught[word];
        changed |= std::exchange(live_[size_t{bci} * words_ + word], live[word]) != live[word];
      }
    }
    changed &= reads_earlier_code;
  }
}

// Verified code reads a value as one type only, so the first read on any path tells.
BasicType FlowAnalysis::type_of_local(uint32_t bci, uint32_t local) const {
  Bytes code = method_.code;
  std::vector<bool> seen(code.size() + 1);
  std::vector<uint32_t> pending = {bci};
  auto follow = [&](uint32_t next) {
    if (!seen[next] && is_live(next, local)) pending.push_back(next);
    seen[next] = true;
  };
  for (;;) {
    WEFT_CHECK(!pending.empty());
    bci = pending.back();
    pending.pop_back();
    std::optional<LocalAccess> access = local_access_at(code, bci);
    bool names_it = access && access->index == local;
    if (names_it && !access->is_store()) return access->is_load() ? access->type() : BasicType::kInt;
    for (const ExceptionHandler& handler : method_.handlers) {
      if (covers(handler, bci)) follow(handler.handler);
    }
    for_each_jump_target(code, bci, follow);
    if (!names_it && falls_through(opcode_at(code, bci))) follow(bci + instruction_length(code, bci));
  }
}

}  // namespace weft::jit
