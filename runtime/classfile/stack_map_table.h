// The frames that a method declares (JVMS 4.7.4).
#pragma once

#include <optional>
#include <vector>

#include "runtime/classfile/byte_reader.h"
#include "runtime/classfile/verification_types.h"

namespace weft {

enum class Rejection : uint8_t {
  kVerifyError,
  kClassFormatError,
  kUnreadableStackMap,  // Also a ClassFormatError, but one that type inference may not overrule.
  kLoadingFailed,
};

// What is known of an offset in the code.
enum CodeMark : uint8_t { kInstructionStart = 1, kNewInstruction = 2 };

// Frames share the locals that they inherit, so the table takes space in proportion to the attribute.
class StackMapTable {
 public:
  // A list of slots is named by its last link.
  struct Slots {
    uint32_t last = 0;
    uint32_t count = 0;
  };
  struct Frame {
    uint32_t offset = 0;
    Slots locals, stack;
    bool is_this_uninitialized = false;
  };
  struct Fault {
    const char* message;
    Rejection kind;
  };

  explicit StackMapTable(TypeSystem& types) : types_(types) {}

  // `marks` has the CodeMarks of each offset, and `arguments` the locals on entry.
  std::optional<Fault> read(const Method& method, std::span<const uint8_t> marks,
                            std::span<const VerificationType> arguments);

  std::span<const Frame> frames() const { return frames_; }
  const Frame* frame_at(uint32_t offset) const;

  size_t link_count() const { return links_.size(); }
  VerificationType type_of(uint32_t link) const { return links_[link].type; }
  Slots without_last(Slots slots) const { return {links_[slots.last].previous, slots.count - 1}; }
  // In logarithmic time.
  VerificationType type_at(Slots slots, uint32_t position) const;

 private:
  struct Link {
    VerificationType type;
    uint32_t previous;
    Slots shortcut;               // A shorter list, chosen as in a skew-binary random-access list.
    bool has_uninitialized_this;  // Here or earlier in the list.
  };

  void append(Slots& slots, VerificationType type);
  bool has_uninitialized_this(Slots slots) const {
    return slots.count > 0 && links_[slots.last].has_uninitialized_this;
  }
  uint32_t read_frame(ByteReader& in, Frame& frame);
  void read_types(ByteReader& in, uint32_t count, uint32_t limit, Slots& slots);
  VerificationType read_type(ByteReader& in);
  bool chop(uint32_t count, Slots& slots) const;
  void fail(const ByteReader& in, const char* message, Rejection kind = Rejection::kUnreadableStackMap);

  TypeSystem& types_;
  const Method* method_ = nullptr;
  std::span<const uint8_t> marks_;
  std::vector<Frame> frames_;
  std::vector<Link> links_;
  std::optional<Fault> fault_;
};

}  // namespace weft
