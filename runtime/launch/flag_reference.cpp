#include "runtime/launch/flag_reference.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/flag_table.h"
#include "runtime/launch/foreign_flags.h"

namespace weft {
namespace {

std::string reference_row(const FlagInfo& flag) {
  constexpr std::string_view kUseNotes[] = {"", ". *Manageable*", ". *Experimental*", ". *Cumulative*", ". *Fixed*"};
  std::string values = flag.is_boolean() ? "`+`, `-`" : flag.is_text() ? "text" : "number";
  if (flag.most != INT64_MAX) values = fmt::format("{} to {}", flag.least, flag.most);
  std::string meaning;
  for (const char c : flag.description) meaning.append(c == '*' || c == '<' ? "\\" : "").push_back(c);
  return fmt::format("| `{}` | {} | {} | {}{} |\n", flag.name, values, flag.value_in(Flags()), meaning,
                     kUseNotes[static_cast<size_t>(flag.use)]);
}

std::string reference_names(const ForeignFlagGroup& group, size_t line_length) {
  std::string text;
  size_t line_start = 0;
  for (const ForeignFlag& flag : foreign_flags()) {
    if (flag.group != &group) continue;
    const bool is_full = text.size() - line_start + flag.name.size() + 4 > line_length;
    if (!text.empty()) text += is_full ? ",\n" : ", ";
    if (is_full) line_start = text.size();
    text += fmt::format("`{}`", flag.name);
  }
  return text;
}

std::string reference_section(ForeignFate fate) {
  constexpr size_t kPageWidth = 119;
  std::string text;
  for (const ForeignFlagGroup& group : foreign_flag_groups()) {
    if (group.fate != fate) continue;
    text += group.reason.empty() ? reference_names(group, kPageWidth) + "\n"
                                 : fmt::format("| {} | {} |\n", group.reason, reference_names(group, SIZE_MAX));
  }
  return text;
}

}  // namespace

std::string describe_flag_reference() {
  std::vector<FlagInfo> sorted(all_flags().begin(), all_flags().end());
  std::ranges::sort(sorted, {}, &FlagInfo::name);
  std::string rows;
  for (const FlagInfo& flag : sorted) rows += reference_row(flag);
  return fmt::format(R"(# Flag reference

Every `-XX` flag that Weft knows; [options.md](options.md) is the guide. This page is the output of
`java -XX:+PrintFlagReference`.

## Flags that act

A size or count of 0 is chosen at start-up, or means no limit. `jinfo -flag` can change a *manageable* flag. An
*experimental* one must follow `-XX:+UnlockExperimentalVMOptions`. A *cumulative* one may be given several times. A
*fixed* one tells programs a fact about Weft, and setting it changes nothing.

| Flag | Values | Default | Meaning |
| --- | --- | --- | --- |
{}
## Refused

| Because Weft | Flags |
| --- | --- |
{}
## Ignored with a warning

These ask for output, a check or a behaviour that Weft does not have.

{}
HotSpot 25 ignores these too.

| Removed in | Flags |
| --- | --- |
{}
## Ignored in silence

These tune HotSpot's internals. Only the form of the value is checked.

{})",
                     rows, reference_section(ForeignFate::kRefused), reference_section(ForeignFate::kUnanswered),
                     reference_section(ForeignFate::kRemoved), reference_section(ForeignFate::kTuning));
}

}  // namespace weft
