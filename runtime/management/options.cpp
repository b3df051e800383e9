#include "runtime/management/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <forward_list>
#include <map>
#include <optional>

#include "base/flag_table.h"
#include "base/mutex.h"
#include "runtime/launch/foreign_flags.h"
#include "runtime/management/pools.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

struct WrittenFlags {
  Flags values;
  std::forward_list<std::string> texts;  // Never dropped, as copies of `values` point to them.
};

constinit Mutex written_flags_mutex;
constinit WrittenFlags* written_flags GUARDED_BY(written_flags_mutex) = nullptr;

Flags flags_as_written() {
  MutexLock lock(written_flags_mutex);
  return written_flags ? written_flags->values : flags;
}

bool write_flag(const FlagInfo& flag, std::string_view value, std::string& range_error) {
  if (flag.is_boolean()) {
    if (value == "1" || value == "0") value = value == "1" ? "true" : "false";
    if (value != "true" && value != "false") return false;
  }
  MutexLock lock(written_flags_mutex);
  if (!written_flags) written_flags = new WrittenFlags{flags, {}};
  auto& texts = written_flags->texts;
  auto kept = std::find(texts.begin(), texts.end(), value);
  if (kept == texts.end()) kept = texts.emplace_after(texts.before_begin(), value);
  return flag.assign(written_flags->values, kept->c_str(), range_error);
}

OptionOrigin origin_of_flag(const FlagInfo& flag, const Flags& in_effect) {
  const std::string value = flag.value_in(in_effect);
  if (flag.use == FlagUse::kManageable && value != flag.value_in(flags)) return OptionOrigin::kManagement;
  if (const GivenFlag* given = arguments().find_given(flag.name)) return given->origin;
  return value == flag.value_in(Flags()) ? OptionOrigin::kDefault : OptionOrigin::kErgonomic;
}

std::string_view name_of_origin(OptionOrigin origin) {
  constexpr std::string_view kNames[] = {"default",     "command line", "management",
                                         "environment", "config file",  "ergonomic"};
  return kNames[static_cast<size_t>(origin) - 1];
}

std::string listed_flag(std::string_view type, std::string_view name, std::string_view value, std::string_view kind,
                        OptionOrigin origin) {
  return fmt::format("{:>9} {:<40} = {:<30} {:>20} {{{}}}\n", type, name, value, kind, name_of_origin(origin));
}

std::string listed_own_flag(const FlagInfo& flag, const Flags& values, OptionOrigin origin) {
  const auto* real = std::get_if<double Flags::*>(&flag.member);
  const std::string_view kind = flag.use == FlagUse::kManageable     ? "{manageable}"
                                : flag.use == FlagUse::kExperimental ? "{experimental}"
                                                                     : "{product}";
  return listed_flag(flag.type(), flag.name, real ? fmt::format("{:f}", values.**real) : flag.value_in(values), kind,
                     origin);
}

std::string listed_foreign_flag(const ForeignFlag& flag, const GivenFlag* given) {
  constexpr std::string_view kTypes[] = {"bool", "intx", "ccstr"}, kUnset[] = {"false", "0", ""};
  const auto form = static_cast<size_t>(flag.value);
  return listed_flag(kTypes[form], flag.name, given ? given->value : kUnset[form],
                     flag.group->fate == ForeignFate::kRefused ? "{refused}" : "{ignored}",
                     given ? given->origin : OptionOrigin::kDefault);
}

}  // namespace

Flags flags_in_effect() {
  const HeapSizes& sizes = inspect(*the_heap).sizes();
  Flags values = flags_as_written();
  values.UseG1GC = !flags.UseZGC && !flags.UseSerialGC && !flags.UseParallelGC;
  values.UseCompressedOops = reference_bytes < sizeof(void*);
  values.MaxHeapSize = sizes.max;
  values.InitialHeapSize = sizes.initial;
  if (values.UseG1GC) values.G1HeapRegionSize = sizes.region;
  values.ParallelGCThreads = sizes.workers;
  values.ConcGCThreads = sizes.concurrent_workers;
  return values;
}

static_assert(Flags().ObjectAlignmentInBytes == kObjectAlignment);

std::vector<KnownOption> known_options() {
  std::vector<KnownOption> options;
  const Flags values = flags_in_effect();
  for (const FlagInfo& flag : all_flags()) {
    std::visit(
        [&]<typename T>(T Flags::* member) {
          using Reported = std::conditional_t<std::is_same_v<T, size_t>, int64_t, T>;
          options.push_back({std::string(flag.name), static_cast<Reported>(values.*member),
                             origin_of_flag(flag, values), flag.use == FlagUse::kManageable});
        },
        flag.member);
  }
  for (const auto& [name, given] : arguments().given_flags) {
    const std::optional<ForeignFlag> flag = find_foreign_flag(name);
    if (!flag) continue;
    options.push_back({std::string(name), given.value.c_str(), given.origin});
    if (flag->value == ForeignFlag::Value::kBoolean) options.back().value = given.value == "true";
  }
  return options;
}

Result<KnownOption> find_option(Thread& self, std::string_view name) {
  for (KnownOption& option : known_options()) {
    if (option.name == name) return std::move(option);
  }
  if (find_foreign_flag(name))
    return throw_new(self, kIllegalArgumentException, "flag '{}' has no effect in Weft", name);
  return throw_new(self, kIllegalArgumentException, "no such flag '{}'", name);
}

Result<> set_option(Thread& self, std::string_view name, std::string_view value) {
  if (!TRY(find_option(self, name)).is_writable)
    return throw_new(self, kIllegalArgumentException, "flag '{}' cannot be changed", name);
  std::string range_error;
  if (write_flag(*find_flag(name), value, range_error)) return {};
  return throw_message(self, kIllegalArgumentException,
                       range_error.empty() ? fmt::format("'{}' is no value for flag '{}'", value, name) : range_error);
}

std::string describe_option(const KnownOption& option) {
  return std::visit(
      [&]<typename T>(T value) {
        if constexpr (std::is_same_v<T, bool>)
          return fmt::format("-XX:{}{}", value ? '+' : '-', option.name);
        else if constexpr (std::is_pointer_v<T>)
          return fmt::format("-XX:{}={}", option.name, value ? value : "");
        else
          return fmt::format("-XX:{}={}", option.name, value);
      },
      option.value);
}

std::string describe_chosen_options() {
  std::map<std::string, std::string> sorted;
  for (const KnownOption& option : known_options()) {
    if (option.origin != OptionOrigin::kDefault) sorted[option.name] = describe_option(option);
  }
  std::string text;
  for (const auto& [name, option] : sorted) text += (text.empty() ? "" : " ") + option;
  return text;
}

std::string describe_all_options(bool initially) {
  std::map<std::string_view, std::string> sorted;
  const Flags values = initially ? Flags() : flags_in_effect();
  for (const FlagInfo& flag : all_flags())
    sorted[flag.name] =
        listed_own_flag(flag, values, initially ? OptionOrigin::kDefault : origin_of_flag(flag, values));
  for (const ForeignFlag& flag : foreign_flags()) {
    if (flag.group->fate == ForeignFate::kRemoved) continue;
    sorted[flag.name] = listed_foreign_flag(flag, initially ? nullptr : arguments().find_given(flag.name));
  }
  std::string text = "[Global flags]\n";
  for (const auto& [name, line] : sorted) text += line;
  return text;
}

}  // namespace weft
