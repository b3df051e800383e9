#include "runtime/compilation/assembly_listing.h"

#include <Zydis/Zydis.h>
#include <fmt/core.h>

#include "base/check.h"
#include "objects/method_profile.h"
#include "objects/site_encoding.h"
#include "runtime/compilation/compilation_log.h"

namespace weft {
namespace {

std::string describe_site(const CompiledCode& code, const CallSite& site) {
  std::string text = site.reason == kNoReason ? "  ;" : fmt::format("  ; {}", name_of(static_cast<Trap>(site.reason)));
  const uint8_t* cursor = &code.metadata[site.scopes];
  for (uint64_t scope = 0, count = read_number(cursor); scope < count; ++scope) {
    const Method& method = *from_slot<const Method*>(read_number(cursor));
    text += fmt::format(" {} {} @ {}", scope == 0 ? "at" : "in", qualified_name(method), read_number(cursor));
  }
  return text;
}

}  // namespace

std::string list_assembly(const CompiledCode& code) {
  std::string text = fmt::format("; {}{}, frame of {} bytes\n", qualified_name(*code.method),
                                 code.method->descriptor->view(), code.frame_slots * sizeof(Slot));
  auto site = code.sites.begin();
  for (uint32_t offset = 0; offset < code.instruction_bytes;) {
    const std::byte* pc = code.entry + offset;
    ZydisDisassembledInstruction instruction;
    WEFT_CHECK(ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, to_slot(pc), pc,
                                                  code.instruction_bytes - offset, &instruction)));
    text += fmt::format("  {:#x}  {}", to_slot(pc), instruction.text);
    offset += instruction.info.length;
    if (const std::byte* failure = code.null_check_failure(pc))
      text += fmt::format("  ; if null: {:#x}", to_slot(failure));
    if (site != code.sites.end() && site->return_offset == offset) text += describe_site(code, *site++);
    text += '\n';
  }
  return text;
}

}  // namespace weft
