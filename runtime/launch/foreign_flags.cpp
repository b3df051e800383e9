#include "runtime/launch/foreign_flags.h"

#include <cstring>

#include "base/text.h"

namespace weft {
namespace {

ForeignFlag decode_foreign_flag(std::string_view word, const ForeignFlagGroup& group) {
  using enum ForeignFlag::Value;
  const bool is_experimental = word.ends_with('!');
  if (is_experimental) word.remove_suffix(1);
  const ForeignFlag::Value value = word.ends_with('=') ? kNumber : word.ends_with(':') ? kText : kBoolean;
  if (value != kBoolean) word.remove_suffix(1);
  return {word, value, is_experimental, &group};
}

}  // namespace

std::vector<ForeignFlag> foreign_flags() {
  std::vector<ForeignFlag> all;
  for (const ForeignFlagGroup& group : foreign_flag_groups()) {
    for (std::string_view word : split_text(group.names, ' ')) all.push_back(decode_foreign_flag(word, group));
  }
  return all;
}

std::optional<ForeignFlag> find_foreign_flag(std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (const ForeignFlagGroup& group : foreign_flag_groups()) {
    std::string_view rest = group.names;
    while (const auto* hit = static_cast<const char*>(memmem(rest.data(), rest.size(), name.data(), name.size()))) {
      // No space before the hit makes npos, and so 0.
      rest.remove_prefix(rest.rfind(' ', hit - rest.data()) + 1);
      const std::string_view word = rest.substr(0, rest.find(' '));
      if (const ForeignFlag flag = decode_foreign_flag(word, group); flag.name == name) return flag;
      if (word.size() == rest.size()) break;
      rest.remove_prefix(word.size() + 1);
    }
  }
  return std::nullopt;
}

}  // namespace weft
