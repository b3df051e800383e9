#include "gc/g1/evacuator.h"

#include <cstring>

#include "gc/array_chunk.h"
#include "gc/untorn_copy.h"

namespace weft::g1 {
namespace {

constexpr size_t kCopyBuffersPerRegion = 32;
constexpr size_t kCopyPrefetchDistance = 8 * kCacheLineSize;

// Most objects are a few words long, and are best copied with few branches and no call.
[[gnu::always_inline]] inline void copy_body(std::byte* to, const std::byte* from, size_t size) {
  auto copy_ends = [&](size_t bytes) __attribute__((always_inline)) {
    __builtin_memcpy(to, from, bytes);
    __builtin_memcpy(to + size - bytes, from + size - bytes, bytes);
  };
  if (kThreadSanitizer) return move_untorn(to, from, size);
  if (size - 16 <= 16) return copy_ends(16);
  if (size - 32 <= 32) return copy_ends(32);
  if (size - 64 <= 64) return copy_ends(64);
  if (size != sizeof(Object)) std::memcpy(to, from, size);
}

}  // namespace

Evacuator::Evacuator(const EvacuationContext& context)
    : heap_(context.heap),
      fates_(heap_.fates),
      tenuring_threshold_(context.plan.tenuring_threshold),
      survivor_{heap_.survivor, {}, {}},
      old_{heap_.old, {}, {}} {}

[[gnu::always_inline]] inline void Evacuator::scan(Ref object, const Class& klass) {
  if (klass.shape == Shape::kPlain) {
    for_each_strong_slot(object, klass, [&](NarrowRef* slot) { queue_new_slot(slot); });
  } else if (klass.shape != Shape::kPrimitiveArray) {
    scan_unusual(object, klass);
  }
}

void Evacuator::scan_unusual(Ref object, const Class& klass) {
  if (ArrayChunks::is_worthwhile(object, klass)) return queue.push(ArrayChunks::whole(object));
  for_each_strong_slot(object, klass, [&](NarrowRef* slot) { queue_new_slot(slot); });
  if (is_reference_object(klass) &&
      (is_old(fates_.of(*referent_slot(object))) || !heap_.references.discover(object, klass.shape, discovered))) {
    queue_new_slot(referent_slot(object));
  }
}

// Copies first and claims afterwards; the loser of a race takes its copy back. That copy may have raced with the
// winner's updates to an object left in place, which does no harm.
[[gnu::always_inline]] inline Ref Evacuator::copy(Ref object, Header header, bool is_old_already) {
  bool promotes = is_old_already || header.age() >= tenuring_threshold_;
  const Class& klass = header.klass();
  size_t size = object_size(object, klass);
  Buffer* buffer = promotes ? &old_.usual : &survivor_.usual;
  if (!buffer->fits(size)) [[unlikely]] {
    buffer = promotes ? nullptr : refill(survivor_, size);
    if (!buffer) promotes = true, buffer = refill(old_, size);
    if (!buffer) return leave_in_place(object, header, false);
  }
  std::byte* start = buffer->top;
  Ref copied = object_at(start);
  // The claim below waits for these stores.
  __builtin_prefetch(start + kCopyPrefetchDistance, 1);
  copy_body(start, bytes_of(object), size);
  header.older().write(copied);
  if (is_alone) {
    header.copied_to(copied).write(object);
  } else if (!header.copied_to(copied).install(object, header)) {
    return header.location(object);
  }
  buffer->top = start + size;
  if (is_old_already) {
    result.work.old += EvacuationWork::of_copy(1, size);
  } else {
    (header.age() == 0 ? result.work.eden : result.work.survivors) += EvacuationWork::of_copy(1, size);
    (promotes ? result.promoted : result.kept_young)[header.age()] += size;
  }
  if (promotes) heap_.cards.record_block(start, start + size);
  scan(copied, klass);
  return copied;
}

Ref Evacuator::leave_in_place(Ref object, Header header, bool is_pinned) {
  if (!header.left_in_place().install(object, header)) return header.location(object);
  (is_pinned ? result.met_pinned_object : result.ran_out_of_room) = true;
  Region* region = &heap_.regions.containing(object);
  if (retained_regions.empty() || retained_regions.back() != region) retained_regions.push_back(region);
  scan(object, header.klass());
  return object;
}

[[gnu::always_inline]] inline Ref Evacuator::forward(Ref object, Fate fate) {
  if (fate != Fate::kCopied) [[unlikely]] {
    if (fate <= Fate::kStaysYoung) return object;
    if (fate == Fate::kUnreachedHumongous) {
      if (fates_.exchange(object, Fate::kStaysYoung) != Fate::kStaysYoung) scan_unusual(object, *object->klass());
      return object;
    }
  }
  Header header = Header::of(object);
  if (header.is_claimed()) return header.location(object);
  if (fate == Fate::kPinned) [[unlikely]]
    return leave_in_place(object, header, true);
  return copy(object, header, fate == Fate::kPromoted);
}

Ref Evacuator::evacuate(Ref object) { return forward(object, fates_.of(object)); }

// Acquire and release pair here: a worker that finds a slot updated already also finds the new region's fate.
void Evacuator::drain(size_t limit) {
  perform_prefetched(
      queue, limit,
      [](Task task) {
        if (ArrayChunks::is_one(task)) return;
        std::byte* object = bytes_of(decode(load<AccessMode::kPlain>(reinterpret_cast<NarrowRef*>(task))));
        __builtin_prefetch(object, 1);
        __builtin_prefetch(object + kCacheLineSize - kObjectAlignment);
      },
      [&](Task task) __attribute__((always_inline)) {
        if (ArrayChunks::is_one(task)) [[unlikely]]
          return ArrayChunks::scan(task, queue, [&](NarrowRef* slot) { queue_new_slot(slot); });
        auto* slot = reinterpret_cast<NarrowRef*>(task);
        NarrowRef found = load<AccessMode::kAcquireRelease>(slot);
        NarrowRef moved = encode(forward(decode(found), fates_.of(found)));
        store<AccessMode::kAcquireRelease>(slot, moved);
        // Only an old slot needs the card, but the cards of the others are dirty already or never read.
        if (!is_old(fates_.of(moved))) dirty_card(slot);
      });
}

// An old Reference keeps its young referent until they are both old.
void Evacuator::scan_cards(const OldExtent& extent) {
  constexpr size_t kBatch = 64, kLookAhead = 3;
  dirty_runs_.clear();
  CardTable::take_dirty_runs(extent.region->bottom, extent.top, [&](std::span<std::byte> run) {
    if (dirty_runs_.size() < kLookAhead) heap_.cards.prefetch(run.data());
    dirty_runs_.push_back(run);
  });
  for (size_t i = 0; i < dirty_runs_.size(); ++i) {
    if (i + kLookAhead < dirty_runs_.size()) heap_.cards.prefetch(dirty_runs_[i + kLookAhead].data());
    heap_.cards.for_each_slot(*extent.region, dirty_runs_[i], [&](NarrowRef* slot) { queue_slot(slot); });
    result.work.cards += dirty_runs_[i].size() / kCardSize * EvacuationWork::kOfCard;
    // Bounded, so that a large graph behind one card is left for the trace to share out.
    if (queue.size() >= kBatch) drain(std::min<size_t>(8 * queue.size(), 8 * kKiB));
  }
}

void Evacuator::scan_listed(std::span<const SlotNote> notes) {
  constexpr size_t kLookAhead = 16;
  for (size_t i = 0; i < notes.size(); ++i) {
    if (i + kLookAhead < notes.size()) __builtin_prefetch(RememberedSets::slot_of(notes[i + kLookAhead]), 1);
    NarrowRef* slot = RememberedSets::slot_of(notes[i]);
    if (is_old(fates_.of(slot)) && heap_.remembered.is_current(notes[i])) queue_slot(slot);
  }
}

Evacuator::Buffer* Evacuator::refill(Destination& destination, size_t size) {
  if (destination.usual.fits(size)) return &destination.usual;
  if (destination.is_full) return nullptr;
  size_t usual_size = heap_.regions.region_size() / kCopyBuffersPerRegion;
  size_t least = align_up(size, kCardSize);
  bool is_large = size > usual_size / 8;
  Buffer& buffer = is_large ? destination.single : destination.usual;
  close(destination, buffer);
  std::span<std::byte> memory = destination.space.allocate(least, is_large ? least : usual_size);
  if (memory.empty()) {
    destination.is_full = !is_large;
    return nullptr;
  }
  if (&destination == &old_) fates_.set(memory.data(), Fate::kOld);
  buffer = {memory.data(), memory.data() + memory.size()};
  return &buffer;
}

void Evacuator::close(Destination& destination, Buffer& buffer) {
  if (&destination == &old_)
    heap_.cards.add_filler(buffer.top, buffer.end);
  else
    make_filler(buffer.top, buffer.end);
  buffer = {};
}

void Evacuator::close_buffers() {
  // Or else each of many small pauses would leave most of a buffer unused.
  Buffer& last = old_.usual;
  auto* card_end = reinterpret_cast<std::byte*>(align_up(reinterpret_cast<uintptr_t>(last.top), kCardSize));
  if (card_end != last.end && old_.space.give_back(card_end, last.end)) last.end = card_end;
  for (Destination* destination : {&survivor_, &old_}) {
    close(*destination, destination->usual);
    close(*destination, destination->single);
  }
}

}  // namespace weft::g1
