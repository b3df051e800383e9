#include "runtime/continuations/stack_chunk.h"

#include <algorithm>

#include "runtime/support/allocation.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownClass stack_chunk_class(kStackChunkName);

}  // namespace

// Most threads park in one place, so the first chunk is an exact fit. What is left in a small or mostly empty chunk
// moves to the new one; any other stays as its parent, so that a deep stack is not copied as it grows.
Result<> StackChunk::make_room(Thread& self, ContinuationEntry& entry, ChunkSpace more) {
  ChunkSpace capacity = more;
  bool absorbs_tail = false;
  if (Ref tail = continuation_tail.get(entry.continuation())) {
    StackChunk old(tail);
    absorbs_tail = old.used.words <= std::max(kSmallWords, static_cast<uint32_t>(array_length(old.words_)) / 4);
    if (absorbs_tail) {
      capacity = {more.words + old.used.words, more.references + old.used.references};
      capacity = {capacity.words + capacity.words / 8, capacity.references + capacity.references / 4};
    } else {
      capacity = {more.words + kSmallWords, more.references + kSmallWords / 2};
    }
  }
  Rooted words(self, TRY(new_primitive_array(self, BasicType::kLong, static_cast<int32_t>(capacity.words))));
  Rooted references(self,
                    TRY(new_object_array(self, *object_class.if_loaded(), static_cast<int32_t>(capacity.references))));
  Ref object = TRY(new_instance(self, *stack_chunk_class.if_loaded()));
  words_field.set(object, words.get());
  references_field.set(object, references.get());

  if (Ref tail = continuation_tail.get(entry.continuation())) {
    StackChunk old(tail);
    parent_field.set(object, absorbs_tail ? old.parent() : tail);
    bottom_field.set(object, static_cast<int32_t>(absorbs_tail ? old.older_words_ : old.total_words()));
    sp_field.set(object, static_cast<int32_t>(old.total_words()));
    if (absorbs_tail) {
      size_t first = element_offset<int64_t>(0);
      copy_primitives(old.words_, first, words.get(), first, old.used.words * sizeof(Slot));
      copy_references(old.references.object(), 0, references.get(), 0, old.used.references);
      size_field.set(object, static_cast<int32_t>(old.used.references));
    }
  }
  continuation_tail.set(entry.continuation(), object);
  return {};
}

}  // namespace weft
