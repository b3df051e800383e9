// The objects that a snapshot can hold, and their image.
//
// An object is unfit if its class is not kept, or if it is the mirror of a class that the snapshot lacks, or if it
// refers strongly to an unfit one. The library's archived statics vouch for the boot classes of all that they lead to.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "objects/object.h"

namespace weft::snapshot {

class ObjectGraph {
 public:
  // Covers all that these lead to, and clears each soft or weak reference to an unfit object.
  ObjectGraph(std::span<const Ref> archived, std::span<const Ref> others);

  bool is_fit(Ref object) const { return !nodes_.at(object).blame; }
  // The way from an unfit object to the reason.
  std::string explain(Ref object) const;

 private:
  struct Node {
    std::vector<Ref> holders;
    Ref blame = nullptr;  // An unfit object that it refers to, or itself.
  };

  void add_all(std::span<const Ref> roots, bool are_archived);

  std::unordered_map<Ref, Node> nodes_;
  std::vector<Ref> unfit_;
};

// The objects that `roots` lead to, as gc/heap_image.h wants them.
class ObjectImage {
 public:
  explicit ObjectImage(std::span<const Ref> roots);

  std::span<const Ref> objects() const { return objects_; }
  // Where the object will be.
  Ref address_of(Ref object) const;
  std::vector<std::byte> bytes() const;

 private:
  void place(Ref object);

  std::vector<Ref> objects_;
  std::unordered_map<Ref, size_t> offsets_;
  size_t end_ = 0;
};

}  // namespace weft::snapshot
