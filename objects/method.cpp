#include "objects/method.h"

#include "objects/line_numbers.h"

namespace weft {
namespace {

// Entries come in any order and in any number of tables. For an offset, the first that starts there wins, or else the
// last of those that start closest before it.
template <typename Visit>
void for_each_line_number(const Method& method, Visit&& visit) {
  for (LineNumber entry : method.inlined_lines) visit(entry);
  if (!method.code_attributes.table) return;
  method.code_attributes.for_each(*method.pool, [&](std::string_view attribute, Bytes body) {
    if (attribute != "LineNumberTable") return;
    for (size_t at = 2; at + 4 <= body.size(); at += 4) visit({read_u16(&body[at]), read_u16(&body[at + 2])});
  });
}

}  // namespace

int Method::line_at(uint32_t bci) const {
  if (is_native()) return -2;
  int line = -1;
  int64_t best_start = -1;
  for_each_line_number(*this, [&](LineNumber entry) {
    if (entry.start > bci || entry.start < best_start || best_start == bci) return;
    best_start = entry.start;
    line = entry.line;
  });
  return line;
}

std::vector<int> lines_by_offset(const Method& method) {
  std::vector<int> lines(method.code.size(), -1), last_starting = lines;
  for_each_line_number(method, [&](LineNumber entry) {
    if (entry.start >= lines.size()) return;
    if (lines[entry.start] < 0) lines[entry.start] = entry.line;
    last_starting[entry.start] = entry.line;
  });
  int carried = -1;
  for (size_t bci = 0; bci < lines.size(); ++bci) {
    if (lines[bci] < 0)
      lines[bci] = carried;
    else
      carried = last_starting[bci];
  }
  return lines;
}

}  // namespace weft
