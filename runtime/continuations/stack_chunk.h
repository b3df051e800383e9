// Frozen frames in the heap. To a collector they are ordinary objects: a jdk.internal.vm.StackChunk, a long[] and an
// Object[]. Nothing here reaches a safepoint but make_room().
//
// Both arrays are stacks that grow from index 0. They hold segments, oldest first:
//   words        a run of whole frames as they lay on the Java stack, then a SegmentHeader
//   references   the segment's anchors, then the references of its frames that are not null
// A segment begins with the return address of its newest frame and stops short of that of its oldest frame's caller,
// so it can be thawed by itself. Where a frame held a reference, its word holds the position of the one stored before
// it, and thawing needs no stack map. An anchor is an object that keeps the code and the classes of a frame alive.
//
// Continuation.tail is the newest chunk, and the only one that can be empty.
#pragma once

#include <bit>

#include "gc/reference_array.h"
#include "runtime/loading/known.h"
#include "threads/continuation_entry.h"

namespace weft {

struct SegmentHeader {
  static constexpr uint16_t kNoPosition = UINT16_MAX;
  enum class Kind : uint8_t {
    kFrames,
    kFramesAndRegisters,  // The registers that a compiled slow path has saved come first.
    // Above the frames, if needed: the lock stack as a flag word and a reference for each entry, then a BlockedThread*.
    kLocks,
  };

  uint32_t words;
  uint16_t last_reference;
  uint8_t anchors;
  Kind kind;
};

// No segment is longer, and no frame needs more of the stack. A continuation with a larger frame is pinned.
inline constexpr size_t kLargestFrameSlots = 4096, kLargestSegmentSlots = kLargestFrameSlots + 512;

struct ChunkSpace {
  uint32_t words = 0, references = 0;
};

inline constexpr std::string_view kContinuationName = "jdk/internal/vm/Continuation",
                                  kStackChunkName = "jdk/internal/vm/StackChunk";
inline constinit KnownField<Ref> continuation_tail(kContinuationName, "tail");
inline constinit KnownField<Ref> continuation_scope(kContinuationName, "scope");

// Holds Refs, so it is stale after a safepoint. Changes to `used` take effect with save().
class StackChunk {
 public:
  [[gnu::always_inline]] explicit StackChunk(Ref object)
      : references(references_field.get(object)),
        object_(object),
        words_(words_field.get(object)),
        older_words_(static_cast<uint32_t>(bottom_field.get(object))) {
    used = {static_cast<uint32_t>(sp_field.get(object)) - older_words_, static_cast<uint32_t>(size_field.get(object))};
  }
  [[gnu::always_inline]] void save() const {
    sp_field.set(object_, static_cast<int32_t>(total_words()));
    size_field.set(object_, static_cast<int32_t>(used.references));
  }

  Ref parent() const { return parent_field.get(object_); }
  bool is_empty() const { return used.words == 0; }
  // With those of all older chunks.
  uint32_t total_words() const { return older_words_ + used.words; }
  // Whether `more` fits, and leaves no great waste.
  bool suits(ChunkSpace more) const {
    auto capacity = static_cast<uint32_t>(array_length(words_));
    uint32_t words = used.words + more.words;
    return words <= capacity && capacity / 4 <= words + kSmallWords &&
           used.references + more.references <= static_cast<uint32_t>(array_length(references.object()));
  }

  Slot word(size_t index) const { return static_cast<Slot>(load_element<int64_t>(words_, index)); }
  void set_word(size_t index, Slot value) const { store_element<int64_t>(words_, index, static_cast<int64_t>(value)); }
  void read_words(size_t index, Slot* to, size_t count) const {
    read_primitives(words_, element_offset<int64_t>(index), to, count * sizeof(Slot));
  }
  void write_words(size_t index, const Slot* from, size_t count) const {
    write_primitives(words_, element_offset<int64_t>(index), from, count * sizeof(Slot));
  }
  SegmentHeader newest_header() const { return std::bit_cast<SegmentHeader>(word(used.words - 1)); }

  // Gives the continuation a tail that suits `more`. A safepoint.
  static Result<> make_room(Thread& self, ContinuationEntry& entry, ChunkSpace more);

  ReferenceArray references;
  ChunkSpace used;

 private:
  static constexpr uint32_t kSmallWords = 256;

  static inline constinit KnownField<Ref> parent_field{kStackChunkName, "parent"},
      words_field{kStackChunkName, "vmwords"}, references_field{kStackChunkName, "vmreferences"};
  // The library asks only whether sp equals bottom.
  static inline constinit KnownField<int32_t> sp_field{kStackChunkName, "sp"}, bottom_field{kStackChunkName, "bottom"},
      size_field{kStackChunkName, "size"};

  Ref object_, words_;
  uint32_t older_words_;
};

}  // namespace weft
