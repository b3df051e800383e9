// The flags of base/flags.h by name, for parsing and printing.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/flags.h"

namespace weft {

struct FlagInfo {
  std::string_view name;
  std::string_view type;
  std::string_view description;
  std::variant<bool Flags::*, int64_t Flags::*, size_t Flags::*, double Flags::*, const char * Flags::*> member;

  bool is_boolean() const { return std::holds_alternative<bool Flags::*>(member); }
  std::string value_in(const Flags& values) const;
  // `text` is "true" or "false" for a boolean. False if it is malformed or out of range; `range_error` is set for the
  // latter.
  bool assign(Flags& values, std::string_view text, std::string& range_error) const;
};

std::span<const FlagInfo> all_flags();
const FlagInfo* find_flag(std::string_view name);

// Every flag with its value and description, a line each, sorted.
std::string describe_all_flags(const Flags& values);
// The options that would turn the defaults into `values`, on one line.
std::string describe_changed_flags(const Flags& values);

}  // namespace weft
