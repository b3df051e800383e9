#include "objects/method.h"

namespace weft {

int Method::line_at(uint32_t bci) const {
  if (is_native()) return -2;
  // Entries come in any order and in any number of tables. The first that starts at `bci` wins, or else the last of
  // those that start closest before it.
  int line = -1;
  int64_t best_start = -1;
  auto consider = [&](LineNumber entry) {
    if (entry.start > bci || entry.start < best_start || best_start == bci) return;
    best_start = entry.start;
    line = entry.line;
  };
  if (!inlined_lines.empty()) {
    for (LineNumber entry : inlined_lines) consider(entry);
    return line;
  }
  if (!code_attributes.table) return line;
  code_attributes.for_each(*pool, [&](std::string_view attribute, Bytes body) {
    if (attribute != "LineNumberTable") return;
    for (size_t at = 2; at + 4 <= body.size(); at += 4) consider({read_u16(&body[at]), read_u16(&body[at + 2])});
  });
  return line;
}

}  // namespace weft
