#include "runtime/classfile/stack_map_table.h"

#include <algorithm>

namespace weft {
namespace {

// The first frame_type of each form.
constexpr uint8_t kOneOperandFrame = 64, kReservedFrame = 128, kOneOperandFrameExtended = 247, kSameFrameExtended = 251,
                  kFullFrame = 255;

constexpr const char* kBadSlotCount = "StackMapTable format error: bad type array size";

}  // namespace

std::optional<StackMapTable::Fault> StackMapTable::read(const Method& method, std::span<const uint8_t> marks,
                                                        std::span<const VerificationType> arguments) {
  method_ = &method;
  marks_ = marks;
  frames_.clear();
  links_.clear();
  fault_.reset();
  std::optional<Bytes> attribute = method.code_attributes.find(*method.pool, "StackMapTable");
  if (!attribute || attribute->empty()) return std::nullopt;

  ByteReader in(*attribute);
  uint32_t count = in.u16();
  if (count == 0 && !in.is_truncated()) return std::nullopt;
  Frame frame;
  for (VerificationType type : arguments) append(frame.locals, type);
  while (frames_.size() < count && in.remaining() > 0 && !fault_) {
    uint32_t delta = read_frame(in, frame);
    frame.offset += delta + (frames_.empty() ? 0 : 1);
    frame.is_this_uninitialized = has_uninitialized_this(frame.locals);
    if (frame.offset >= method.code.size() || !(marks[frame.offset] & kInstructionStart))
      fail(in, "StackMapTable error: bad offset", Rejection::kVerifyError);
    frames_.push_back(frame);
  }
  if (in.is_truncated() || in.remaining() > 0 || frames_.size() < count)
    fail(in, "StackMapTable format error: wrong attribute size");
  return fault_;
}

// Returns the offset_delta.
uint32_t StackMapTable::read_frame(ByteReader& in, Frame& frame) {
  uint8_t form = in.u8();
  uint32_t delta = form < kReservedFrame ? form % kOneOperandFrame : in.u16();
  frame.stack = {};
  if (form < kOneOperandFrame) return delta;
  if (form < kReservedFrame || form == kOneOperandFrameExtended) {
    read_types(in, 1, method_->max_stack, frame.stack);
  } else if (form < kOneOperandFrameExtended) {
    fail(in, "StackMapTable format error: reserved frame type");
  } else if (form <= kSameFrameExtended) {
    if (!chop(kSameFrameExtended - form, frame.locals)) fail(in, kBadSlotCount, Rejection::kClassFormatError);
  } else if (form < kFullFrame) {
    read_types(in, form - kSameFrameExtended, method_->max_locals, frame.locals);
  } else {
    frame.locals = {};
    read_types(in, in.u16(), method_->max_locals, frame.locals);
    read_types(in, in.u16(), method_->max_stack, frame.stack);
  }
  return delta;
}

void StackMapTable::read_types(ByteReader& in, uint32_t count, uint32_t limit, Slots& slots) {
  bool has_bad_offset = false;
  for (; count > 0 && !in.is_truncated(); --count) {
    VerificationType type = read_type(in);
    if (type.kind() == VerificationType::kUninitialized)
      has_bad_offset |= type.payload() >= marks_.size() || !(marks_[type.payload()] & kNewInstruction);
    append(slots, type);
    if (type.is_wide()) append(slots, VerificationType::kSecondHalf);
  }
  // A list that cannot be read at all is the worse fault, and comes first.
  if (has_bad_offset)
    fail(in, "StackMapTable format error: bad offset for Uninitialized", Rejection::kClassFormatError);
  if (slots.count > limit) fail(in, kBadSlotCount, Rejection::kClassFormatError);
}

VerificationType StackMapTable::read_type(ByteReader& in) {
  uint8_t tag = in.u8();
  if (tag < VerificationType::kNamed) return static_cast<VerificationType::Kind>(tag);
  if (tag > VerificationType::kUninitialized) {
    fail(in, "StackMapTable format error: bad verification type");
    return {};
  }
  uint16_t operand = in.u16();
  if (tag == VerificationType::kUninitialized) return {VerificationType::kUninitialized, operand};
  const ConstantPool& pool = *method_->pool;
  if (operand < pool.length && pool.tag_at(operand) == ConstantTag::kClass) return types_.of_class_entry(operand);
  fail(in, "StackMapTable format error: bad class index");
  return {};
}

bool StackMapTable::chop(uint32_t count, Slots& slots) const {
  while (count > 0 && slots.count > 0) {
    if (links_[slots.last].type != VerificationType::kSecondHalf) --count;
    slots = without_last(slots);
  }
  return count == 0;
}

void StackMapTable::append(Slots& slots, VerificationType type) {
  auto skip = [&](Slots from) { return from.count > 0 ? links_[from.last].shortcut : from; };
  const Slots near = skip(slots), far = skip(near);
  const Slots shortcut = slots.count - near.count == near.count - far.count ? far : slots;
  links_.push_back(
      {type, slots.last, shortcut, type == VerificationType::kUninitializedThis || has_uninitialized_this(slots)});
  slots = {static_cast<uint32_t>(links_.size() - 1), slots.count + 1};
}

void StackMapTable::fail(const ByteReader& in, const char* message, Rejection kind) {
  if (fault_) return;
  fault_ = in.is_truncated()
               ? Fault{"StackMapTable format error: access beyond the end of attribute", Rejection::kUnreadableStackMap}
               : Fault{message, kind};
}

const StackMapTable::Frame* StackMapTable::frame_at(uint32_t offset) const {
  auto found = std::lower_bound(frames_.begin(), frames_.end(), offset,
                                [](const Frame& frame, uint32_t wanted) { return frame.offset < wanted; });
  return found != frames_.end() && found->offset == offset ? &*found : nullptr;
}

VerificationType StackMapTable::type_at(Slots slots, uint32_t position) const {
  while (slots.count > position + 1) {
    const Slots shortcut = links_[slots.last].shortcut;
    slots = shortcut.count > position ? shortcut : without_last(slots);
  }
  return type_of(slots.last);
}

}  // namespace weft
