// The objects that a compilation has looked at, and what its code will take for granted.
#pragma once

#include <vector>

#include "jit/frontend/vm_query.h"
#include "jit/ir/graph.h"
#include "threads/handles.h"

namespace weft::jit {

// For Node::location.
inline uint32_t location_of(const Class& klass) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&klass)); }

// Holds its objects as roots of the compiling thread, which is Running whenever it uses this.
class Constants {
 public:
  Constants(Thread& self, Graph& graph) : graph_(graph), handles_(self) {}

  // The same node for the same object.
  Node* object(Ref object);
  // Null unless `node` is an Object. Stale after a safepoint.
  Ref value_of(const Node* node) const { return node->is(Opcode::kObject) ? at(node->value) : nullptr; }
  Ref at(size_t index) const { return *entries_[index].handle; }

  // These also keep the class loaded during the compilation, and make the code die with it afterwards.
  void depend_on(const Class& klass);
  Node* klass(const Class& klass);
  Node* method(const Method& method);

  void assume(const Assumption& assumption);
  std::span<const Assumption> assumptions() const { return assumptions_; }

  // Finds out which objects the finished graph uses. Most were only steps on the way to another.
  void mark_used();
  // Leaves the others null.
  void copy_used_to(std::span<Ref> table) const;

 private:
  struct Entry {
    Ref* handle;
    bool is_used = false;
  };

  Graph& graph_;
  HandleScope handles_;
  std::vector<Entry> entries_;
  std::vector<Assumption> assumptions_;
};

}  // namespace weft::jit
