#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "jit/ir/spellings.h"
#include "jit/ir/text.h"

namespace weft::jit {
namespace {

// Names may be used before their definitions, so a node or block is made at its first mention and filled in later.
class GraphParser {
 public:
  explicit GraphParser(Graph& graph) : graph_(graph) {}

  std::string parse(std::string_view text) {
    for (int number = 1; !text.empty(); ++number) {
      size_t end = std::min(text.find('\n'), text.size());
      line_ = text.substr(0, std::min(end, text.find(';')));
      text.remove_prefix(std::min(end + 1, text.size()));
      std::string_view first = next_word();
      if (first.ends_with(':'))
        parse_block_header(first.substr(0, first.size() - 1));
      else if (!first.empty())
        parse_node(first);
      if (!error_.empty()) return fmt::format("line {}: {}", number, error_);
    }
    for (auto [name, node] : nodes_) {
      if (!node->block) return fmt::format("{} is not defined", name);
    }
    for (auto& [block, order] : predecessor_orders_) block->predecessors.assign(order.begin(), order.end());
    return {};
  }

 private:
  void reject(std::string_view word) {
    if (error_.empty()) error_ = fmt::format("unexpected '{}'", word);
  }

  // Brackets are words by themselves. Empty at the end of the line.
  std::string_view next_word() {
    line_.remove_prefix(std::min(line_.find_first_not_of(' '), line_.size()));
    std::string_view word = line_.substr(0, std::max<size_t>(1, line_.find_first_of(" []")));
    line_.remove_prefix(word.size());
    return word;
  }

  template <typename T, typename... Base>
  T number(std::string_view word, Base... base) {
    T value{};
    auto [end, error] = std::from_chars(word.begin(), word.end(), value, base...);
    if (error != std::errc() || end != word.end()) reject(word);
    return value;
  }

  template <typename Enumeration>
  Enumeration keyword(std::span<const std::string_view> words, std::string_view word) {
    auto found = std::find(words.begin(), words.end(), word);
    if (found != words.end()) return static_cast<Enumeration>(found - words.begin());
    reject(word);
    return {};
  }

  Block* block_named(std::string_view name) {
    Block*& block = blocks_[name];
    if (!block) block = blocks_.size() == 1 ? graph_.entry() : graph_.new_block();
    return block;
  }

  Node* operand(std::string_view word) {
    if (word == "_" || word.empty()) return nullptr;
    if (word == "null") return graph_.null_constant();
    if (word[0] == '#') return graph_.object_constant(number<uint16_t>(word.substr(1)));
    if (word[0] == '&') {
      Node* eliminated = graph_.new_node(Opcode::kEliminated, Type::kRef);
      eliminated->value = number<uint32_t>(word.substr(1));
      return eliminated;
    }
    if (word[0] == 'v') {
      Node*& node = nodes_[word];
      if (!node) node = graph_.new_node(Opcode::kUnreachable, Type::kVoid);
      return node;
    }
    std::string_view digits = word.substr(0, word.size() - 1);
    switch (word.back()) {
      case 'L': return graph_.long_constant(number<int64_t>(digits));
      case 'F': return graph_.float_constant(number<float>(digits));
      case 'D': return graph_.double_constant(number<double>(digits));
      default: return graph_.int_constant(number<int32_t>(word));
    }
  }

  void parse_block_header(std::string_view name) {
    Block* block = block_named(name);
    block_ = block;
    for (std::string_view word = next_word(); !word.empty(); word = next_word()) {
      if (word == "cold") {
        block->is_cold = true;
      } else if (word.starts_with("probability=")) {
        block->probability = number<float>(word.substr(word.find('=') + 1));
      } else if (word == "<-") {
        while (!(word = next_word()).empty()) predecessor_orders_[block].push_back(block_named(word));
      } else {
        reject(word);
      }
    }
  }

  FrameState* parse_scope() {
    FrameState* scope = graph_.new_state(nullptr, nullptr, 0, 0, 0);
    std::vector<Node*> values;
    size_t local_count = SIZE_MAX;
    for (std::string_view word = next_word(); word != "]"; word = next_word()) {
      if (word.empty()) {
        reject("end of line");
        break;
      }
      if (word.starts_with("0x"))
        scope->method = reinterpret_cast<Method*>(number<uintptr_t>(word.substr(2), 16));
      else if (word[0] == '@')
        scope->bci = number<uint32_t>(word.substr(1));
      else if (word == "call")
        scope->is_in_call = true;
      else if (word == "object")
        scope->is_object = true;
      else if (word == "|")
        local_count = values.size();
      else if (word.starts_with("locked="))
        scope->locked = operand(word.substr(word.find('=') + 1));
      else
        values.push_back(operand(word));
    }
    scope->local_count = static_cast<uint32_t>(std::min(local_count, values.size()));
    scope->values = graph_.arena().copy<Node*>(values);
    return scope;
  }

  void parse_attribute(Node& node, std::string_view name, std::string_view text) {
    if (name == "if")
      node.condition = keyword<Condition>(kConditionWords, text);
    else if (name == "value")
      node.value = number<int64_t>(text);
    else if (name == "shift")
      node.shift = number<uint8_t>(text);
    else if (name == "memory" && text.size() == 1)
      node.memory_type = basic_type_of(text[0]);
    else if (name == "lane" && text.size() == 1)
      node.lane = basic_type_of(text[0]);
    else if (name == "mode")
      node.mode = keyword<AccessMode>(kModeWords, text);
    else if (name == "location")
      node.location = number<uint32_t>(text);
    else if (name == "flags")
      node.flags = number<uint8_t>(text);
    else if (name == "throw")
      node.on_throw = keyword<OnThrow>(kOnThrowWords, text);
    else if (name == "reason")
      node.reason = number<uint16_t>(text);
    else if (size_t colon = text.find(':'); name == "case" && colon != std::string_view::npos)
      cases_.push_back({number<int32_t>(text.substr(0, colon)), number<uint32_t>(text.substr(colon + 1))});
    else if (name != "state")
      reject(name);
  }

  void parse_node(std::string_view word) {
    Block* block = block_;
    bool is_named = word[0] == 'v';
    Node* node = is_named ? operand(word) : graph_.new_node(Opcode::kUnreachable, Type::kVoid);
    if (!block || node->block || (is_named && next_word() != "=")) return reject(word);
    if (is_named) word = next_word();
    size_t dot = word.find('.');
    node->opcode = keyword<Opcode>(kOpcodeNames, word.substr(0, dot));
    if (dot != std::string_view::npos) node->type = keyword<Type>(kTypeWords, word.substr(dot + 1));
    node->block = block;
    (node->is(Opcode::kPhi) ? block->phis : block->nodes).push_back(node);

    FrameState** outermost = &node->state;
    cases_.clear();
    while (!(word = next_word()).empty()) {
      if (word == "[") {
        *outermost = parse_scope();
        outermost = &(*outermost)->caller;
      } else if (word == "->") {
        while (!(word = next_word()).empty()) Graph::add_edge(block, block_named(word));
      } else if (size_t equals = word.find('='); equals != std::string_view::npos) {
        parse_attribute(*node, word.substr(0, equals), word.substr(equals + 1));
      } else {
        graph_.append_input(node, operand(word));
      }
    }
    block->cases = graph_.arena().copy<SwitchCase>(cases_);
  }

  Graph& graph_;
  Block* block_ = nullptr;
  std::string_view line_;
  std::string error_;
  std::unordered_map<std::string_view, Node*> nodes_;
  std::unordered_map<std::string_view, Block*> blocks_;
  std::unordered_map<Block*, std::vector<Block*>> predecessor_orders_;
  std::vector<SwitchCase> cases_;
};

}  // namespace

std::string parse_graph(std::string_view text, Graph& graph) { return GraphParser(graph).parse(text); }

}  // namespace weft::jit
