#pragma once

#include "jit/regalloc/allocation.h"
#include "objects/compiled_code.h"

namespace weft::jit {

// Writes the stack maps and scopes of call sites, in the form of objects/site_encoding.h.
class SiteEncoder {
 public:
  explicit SiteEncoder(const Allocation& allocation) : allocation_(allocation) {}

  // Fills in the offsets of the metadata for `node`, which is at `position`.
  void describe(const Node& node, uint32_t position, CallSite& site);
  std::vector<uint8_t> metadata() const { return bytes_; }

 private:
  struct Record {
    uint32_t offset = 0, size = 0;
  };

  uint32_t frame_position(const Node& value, Location location) const;
  void write_references(uint32_t position);
  void write_scopes(const Node& node, uint32_t position);
  void write_value(const Node* value, const Location*& location);
  uint32_t share_with(Record& previous, size_t start);

  const Allocation& allocation_;
  std::vector<uint8_t> bytes_;
  Record last_references_, last_scopes_;
};

}  // namespace weft::jit
