#include "runtime/management/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/flag_table.h"
#include "base/mutex.h"
#include "runtime/management/pools.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

constinit Mutex written_flags_mutex;
constinit std::optional<Flags> written_flags GUARDED_BY(written_flags_mutex);

bool is_writable_flag(std::string_view name) { return name.starts_with("HeapDump"); }

Flags flags_as_written() {
  MutexLock lock(written_flags_mutex);
  return written_flags.value_or(flags);
}

bool write_flag(const FlagInfo& flag, std::string_view value, std::string& range_error) {
  if (flag.is_boolean()) {
    if (value == "1" || value == "0") value = value == "1" ? "true" : "false";
    if (value != "true" && value != "false") return false;
  }
  MutexLock lock(written_flags_mutex);
  if (!written_flags) written_flags = flags;
  return flag.assign(*written_flags, value, range_error);
}

}  // namespace

Flags flags_in_effect() {
  const HeapSizes& sizes = inspect(*the_heap).sizes();
  Flags values = flags_as_written();
  values.MaxHeapSize = sizes.max;
  values.InitialHeapSize = sizes.initial;
  if (&heap_names() == &kG1Names) values.G1HeapRegionSize = sizes.region;
  values.ParallelGCThreads = sizes.workers;
  values.ConcGCThreads = sizes.concurrent_workers;
  return values;
}

std::vector<KnownOption> known_options() {
  // What programs ask in order to estimate the sizes of objects, or to learn the collector.
  const bool uses_g1 = &heap_names() == &kG1Names && !flags.UseSerialGC && !flags.UseParallelGC;
  std::vector<KnownOption> options = {
      {"UseCompressedOops", reference_bytes < sizeof(void*), OptionOrigin::kErgonomic},
      {"ObjectAlignmentInBytes", static_cast<int64_t>(kObjectAlignment), OptionOrigin::kDefault},
      {"UseG1GC", uses_g1, uses_g1 ? OptionOrigin::kErgonomic : OptionOrigin::kDefault}};
  const Flags defaults, written = flags_as_written(), values = flags_in_effect();
  for (const FlagInfo& flag : all_flags()) {
    const std::string given = flag.value_in(flags);
    const OptionOrigin origin = given != flag.value_in(written)    ? OptionOrigin::kManagement
                                : given != flag.value_in(defaults) ? OptionOrigin::kVmCreation
                                : given != flag.value_in(values)   ? OptionOrigin::kErgonomic
                                                                   : OptionOrigin::kDefault;
    std::visit(
        [&]<typename T>(T Flags::* member) {
          using Reported = std::conditional_t<std::is_same_v<T, size_t>, int64_t, T>;
          options.push_back(
              {std::string(flag.name), static_cast<Reported>(values.*member), origin, is_writable_flag(flag.name)});
        },
        flag.member);
  }
  return options;
}

Result<KnownOption> find_option(Thread& self, std::string_view name) {
  for (KnownOption& option : known_options()) {
    if (option.name == name) return std::move(option);
  }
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
  std::vector<KnownOption> options = known_options();
  std::sort(options.begin(), options.end(), [](const KnownOption& a, const KnownOption& b) { return a.name < b.name; });
  std::string text;
  for (const KnownOption& option : options) {
    if (option.origin != OptionOrigin::kDefault) text += (text.empty() ? "" : " ") + describe_option(option);
  }
  return text;
}

}  // namespace weft
