// The flags of base/flags.h by name, for parsing and printing.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/flags.h"

namespace weft {

enum class FlagUse : uint8_t {
  kPlain,
  kManageable,    // A tool may change it while the program runs, so it is read from flags_in_effect().
  kExperimental,  // -XX:+UnlockExperimentalVMOptions must come first.
  kCumulative,    // Each occurrence adds to the text, after a semicolon.
  kFixed,         // It tells programs a fact about Weft. An option for it is checked, and changes nothing.
};

struct FlagInfo {
  std::string_view name;
  std::string_view description;
  std::variant<bool Flags::*, int64_t Flags::*, size_t Flags::*, double Flags::*, const char * Flags::*> member;
  int64_t least = 0, most = INT64_MAX;  // A number may also be its default.
  FlagUse use = FlagUse::kPlain;

  bool is_boolean() const { return std::holds_alternative<bool Flags::*>(member); }
  bool is_text() const { return std::holds_alternative<const char * Flags::*>(member); }
  // As HotSpot names it.
  std::string_view type() const;
  std::string value_in(const Flags& values) const;
  // `text` is "true" or "false" for a boolean; for a text, `values` goes on pointing to it. False if it is malformed
  // or out of range; `range_error` is set for the latter.
  bool assign(Flags& values, const char* text, std::string& range_error) const;
};

std::span<const FlagInfo> all_flags();
const FlagInfo* find_flag(std::string_view name);

// The options that would turn the defaults into `values`, on one line.
std::string describe_changed_flags(const Flags& values);

}  // namespace weft
