#include "objects/compiled_frame.h"

#include <algorithm>

#include "base/check.h"
#include "objects/compiled_code.h"
#include "objects/site_encoding.h"

namespace weft {
namespace {

static_assert(kReturnPosition <= kSavedRegisterSlots);

Slot& slot_at_position(Slot* return_slot, uint64_t position) { return (return_slot - kReturnPosition)[position]; }

Slot read_scope_value(const uint8_t*& cursor, Slot* return_slot, const CompiledCode& code, Scope& scope) {
  uint64_t number = read_number(cursor);
  uint64_t payload = number >> kValueKindBits;
  switch (static_cast<ValueKind>(number & ((1U << kValueKindBits) - 1))) {
    case ValueKind::kInFrame: return slot_at_position(return_slot, payload);
    case ValueKind::kObject: return to_slot(code.constants[payload]);
    case ValueKind::kBits: return read_number(cursor);
    case ValueKind::kEliminated:
      scope.eliminated.push_back({static_cast<uint32_t>(scope.values.size()), static_cast<uint32_t>(payload)});
      return 0;
    default: return 0;
  }
}

}  // namespace

CompiledFrame::CompiledFrame(Slot* return_slot) : return_slot_(return_slot) {
  const auto* pc = from_slot<const std::byte*>(
      slot_at_position(return_slot, is_patched() ? kOriginalReturnPosition : kReturnPosition));
  // A call can be the last instruction.
  code_ = CompiledCode::containing(pc - 1);
  WEFT_CHECK(code_ != nullptr);
  auto offset = static_cast<uint32_t>(pc - code_->entry);
  auto site = std::partition_point(code_->sites.begin(), code_->sites.end(),
                                   [&](const CallSite& earlier) { return earlier.return_offset + 1 < offset; });
  WEFT_CHECK(site != code_->sites.end() && site->return_offset <= offset);
  site_ = &*site;
}

FrameLink CompiledFrame::caller() const { return FrameLink(return_slot_ + 1 + code_->frame_slots); }

bool CompiledFrame::visit_scopes(FunctionRef<bool(Method&, uint32_t bci)> visit) const {
  const uint8_t* cursor = &code_->metadata[site_->scopes];
  for (uint64_t count = read_number(cursor); count > 0; --count) {
    auto* method = from_slot<Method*>(read_number(cursor));
    if (!visit(*method, static_cast<uint32_t>(read_number(cursor)))) return false;
  }
  return true;
}

void CompiledFrame::visit_references(FunctionRef<void(Ref*)> visit) const {
  const uint8_t* cursor = &code_->metadata[site_->references];
  for (uint64_t count = read_number(cursor); count > 0; --count)
    visit(reinterpret_cast<Ref*>(&slot_at_position(return_slot_, read_number(cursor))));
}

void CompiledFrame::visit_constants(FunctionRef<void(Ref*)> visit) const {
  for (Ref& constant : code_->constants) visit(&constant);
}

const void* CompiledFrame::landing_pad() const {
  if (site_->landing_offset == CallSite::kUnwinds) return nullptr;
  if (site_->landing_offset == CallSite::kDeoptimizes || is_patched()) return deoptimize_on_return;
  return code_->entry + site_->landing_offset;
}

void CompiledFrame::patch_for_deoptimization() {
  if (is_patched()) return;
  slot_at_position(return_slot_, kOriginalReturnPosition) = *return_slot_;
  *return_slot_ = to_slot(deoptimize_on_return);
}

bool CompiledFrame::is_patched() const { return *return_slot_ == to_slot(deoptimize_on_return); }

bool CompiledFrame::mark() {
  constexpr std::byte kNoOperation{0x90};
  const std::byte* site = code_->entry + site_->return_offset;
  if (is_patched() || *site != kNoOperation) return false;
  *return_slot_ = to_slot(site + 1);
  return true;
}

bool CompiledFrame::is_marked() const { return *return_slot_ == to_slot(code_->entry + site_->return_offset + 1); }

std::vector<Scope> CompiledFrame::read_scopes() const {
  const uint8_t* cursor = &code_->metadata[site_->scopes];
  std::vector<Scope> scopes(read_number(cursor));
  for (Scope& scope : scopes) {
    scope.method = from_slot<Method*>(read_number(cursor));
    scope.bci = static_cast<uint32_t>(read_number(cursor));
  }
  size_t objects = read_number(cursor);
  scopes.insert(scopes.begin(), objects, Scope{});
  for (Scope& object : std::span(scopes).first(objects)) object.bci = static_cast<uint32_t>(read_number(cursor));
  for (Scope& scope : scopes) {
    scope.is_in_call = read_number(cursor) != 0;
    scope.local_count = static_cast<uint32_t>(read_number(cursor));
    for (uint64_t count = read_number(cursor); count > 0; --count)
      scope.values.push_back(read_scope_value(cursor, return_slot_, *code_, scope));
    scope.locked = from_slot<Ref>(read_scope_value(cursor, return_slot_, *code_, scope));
  }
  std::reverse(scopes.begin(), scopes.end());
  return scopes;
}

Slot CompiledFrame::call_result() const { return slot_at_position(return_slot_, kCallResultPosition); }

uint16_t CompiledFrame::reason() const { return site_->reason; }

}  // namespace weft
