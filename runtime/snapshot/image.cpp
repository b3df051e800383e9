#include "runtime/snapshot/image.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "base/flags.h"
#include "runtime/agents/agents.h"
#include "runtime/launch/arguments.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker defines these.
extern "C" [[gnu::visibility("hidden")]] std::byte __start_weft_snapshot[], __stop_weft_snapshot[];
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace weft::snapshot {
namespace {

// What the boot layer, or the initialiser of a kept class, would have made of these is lost.
constexpr std::string_view kBuiltInProperties[] = {"jdk.module.",          "jdk.system.module.",
                                                   "java.lang.invoke.",    "jdk.invoke.",
                                                   "jdk.internal.lambda.", "java.lang.Integer.IntegerCache."};
// These take effect all the same; see complete_archived_layer().
constexpr std::string_view kAdjustingProperties[] = {"jdk.module.addopens.", "jdk.module.addexports.",
                                                     "jdk.module.addreads.", "jdk.module.enable.native.access.",
                                                     "jdk.module.illegal.native.access"};

bool has_any_prefix(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool may_concern_library(const AssertionRule& rule) {
  std::string_view top = std::string_view(rule.name).substr(0, rule.name.find('/'));
  return rule.enabled && (top == "java" || top == "javax" || top == "jdk" || top == "sun");
}

// The linker's hash of libjvm.so.
std::span<const std::byte> own_build_id() {
  const auto* base = reinterpret_cast<const std::byte*>(&__ehdr_start);
  const auto* segments = reinterpret_cast<const Elf64_Phdr*>(base + __ehdr_start.e_phoff);
  for (const Elf64_Phdr& segment : std::span(segments, __ehdr_start.e_phnum)) {
    for (size_t at = 0; segment.p_type == PT_NOTE && at < segment.p_memsz;) {
      const auto* note = reinterpret_cast<const Elf64_Nhdr*>(base + segment.p_vaddr + at);
      size_t body = at + align_up(sizeof *note + note->n_namesz, segment.p_align);
      if (note->n_type == NT_GNU_BUILD_ID) return {base + segment.p_vaddr + body, note->n_descsz};
      at = align_up(body + note->n_descsz, segment.p_align);
    }
  }
  fatal("libjvm.so was linked without a build id");
}

}  // namespace

Key Key::of_this_vm() {
  struct stat modules{};
  stat((arguments().java_home + "/lib/modules").c_str(), &modules);
  Key key{.magic = {'w', 'e', 'f', 't', 's', 'n', 'a', 'p'},
          .modules_size = modules.st_size,
          .modules_time = modules.st_mtime,
          .reference_size = reference_bytes};
  std::span<const std::byte> id = own_build_id();
  std::memcpy(key.build_id.data(), id.data(), std::min(id.size(), key.build_id.size()));
  return key;
}

std::span<std::byte> saved_globals() { return {__start_weft_snapshot, __stop_weft_snapshot}; }

std::string image_path() {
  return fmt::format("{}/lib/server/references{}.snapshot", arguments().java_home, 8 * reference_bytes);
}

std::string find_conflicting_option() {
  const Arguments& given = arguments();
  if (flags.DetectRaces || flags.ObserveActions) return "the program's accesses are watched";
  if (has_agents()) return "an agent is given";
  if (flags.BytecodeVerificationLocal) return "the library's classes are to be verified";
  if (!given.finalization) return "finalization is disabled";
  if (given.system_assertions || std::ranges::any_of(given.assertion_rules, may_concern_library))
    return "the library's assertions are enabled";
  for (const auto& [key, value] : given.properties) {
    bool is_harmless = !flags.DumpSharedSpaces && has_any_prefix(key, kAdjustingProperties);
    if (has_any_prefix(key, kBuiltInProperties) && !is_harmless) return fmt::format("the property {} is set", key);
  }
  return "";
}

}  // namespace weft::snapshot
