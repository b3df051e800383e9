#include "jit/x86/site_table.h"

#include <cstring>

#include "objects/site_encoding.h"

namespace weft::jit {

void SiteEncoder::describe(const Node& node, uint32_t position, CallSite& site) {
  size_t start = bytes_.size();
  write_references(position);
  site.references = share_with(last_references_, start);
  start = bytes_.size();
  write_scopes(node, position);
  site.scopes = share_with(last_scopes_, start);
}

// Neighbouring sites often say the same. Takes back what was written from `start` on if so.
uint32_t SiteEncoder::share_with(Record& previous, size_t start) {
  size_t size = bytes_.size() - start;
  if (size == previous.size && std::memcmp(&bytes_[previous.offset], &bytes_[start], size) == 0)
    bytes_.resize(start);
  else
    previous = {static_cast<uint32_t>(start), static_cast<uint32_t>(size)};
  return previous.offset;
}

uint32_t SiteEncoder::frame_position(const Node& value, Location location) const {
  return is_register(location) ? location : kFirstSpillPosition + allocation_.values[value.id].slot;
}

void SiteEncoder::write_references(uint32_t position) {
  std::span<const LiveReference> references = allocation_.references_at(position);
  size_t count = 0;
  for (const LiveReference& reference : references) count += is_register(reference.reg) + reference.is_in_slot;
  write_number(bytes_, count);
  for (const LiveReference& reference : references) {
    if (is_register(reference.reg)) write_number(bytes_, frame_position(*reference.value, reference.reg));
    if (reference.is_in_slot) write_number(bytes_, frame_position(*reference.value, kInSlot));
  }
}

void SiteEncoder::write_scopes(const Node& node, uint32_t position) {
  for (bool objects : {false, true}) {
    size_t count = 0;
    for (const FrameState* scope = node.state; scope; scope = scope->caller) count += scope->is_object == objects;
    write_number(bytes_, count);
    for (const FrameState* scope = node.state; scope; scope = scope->caller) {
      if (scope->is_object != objects) continue;
      if (!objects) write_number(bytes_, to_slot(scope->method));
      write_number(bytes_, scope->bci);
    }
  }
  const Location* location = allocation_.locations_at(position) + node.inputs.size();
  for (const FrameState* scope = node.state; scope; scope = scope->caller) {
    write_number(bytes_, scope->is_in_call);
    write_number(bytes_, scope->local_count);
    write_number(bytes_, scope->values.size());
    for (const Node* value : scope->values) write_value(value, location);
    write_value(scope->locked, location);
  }
}

void SiteEncoder::write_value(const Node* value, const Location*& location) {
  auto write = [&](ValueKind kind, uint64_t payload) {
    write_number(bytes_, payload << kValueKindBits | static_cast<uint64_t>(kind));
  };
  if (!value || value->is_constant(0)) return write(ValueKind::kZero, 0);
  if (!value->is_floating_constant()) return write(ValueKind::kInFrame, frame_position(*value, *location++));
  auto bits = static_cast<uint64_t>(value->value);
  if (value->is(Opcode::kObject)) return write(ValueKind::kObject, bits);
  if (value->is(Opcode::kEliminated)) return write(ValueKind::kEliminated, bits);
  write(ValueKind::kBits, 0);
  write_number(bytes_, value->type == Type::kInt || value->type == Type::kFloat ? static_cast<uint32_t>(bits) : bits);
}

}  // namespace weft::jit
