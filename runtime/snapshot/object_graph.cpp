#include "runtime/snapshot/object_graph.h"

#include <cstring>

#include "gc/filler.h"
#include "gc/heap_image.h"
#include "objects/loader_data.h"
#include "runtime/snapshot/dumping.h"
#include "runtime/snapshot/kept_classes.h"
#include "sync/lock_word.h"

namespace weft::snapshot {
namespace {

// With the referent, and without nulls.
void for_each_reference(Ref object, FunctionRef<void(size_t offset, Ref target)> visit) {
  auto visit_slot = [&](auto* slot) {
    auto offset = static_cast<size_t>(reinterpret_cast<std::byte*>(slot) - bytes_of(object));
    if (Ref target = load_field<Ref>(object, offset)) visit(offset, target);
  };
  if (z::colors)
    for_each_slot<ColoredRef>(object, *object->klass(), visit_slot);
  else
    for_each_slot<NarrowRef>(object, *object->klass(), visit_slot);
}

bool is_mirror(Ref object) { return object->klass()->shape == Shape::kMirror; }
bool is_boot_class(const Class& klass) { return !klass.loader_data->loader(); }

}  // namespace

ObjectGraph::ObjectGraph(std::span<const Ref> archived, std::span<const Ref> others) {
  add_all(archived, true);
  add_all(others, false);
  for (size_t next = 0; next < unfit_.size(); ++next) {
    Ref object = unfit_[next];
    for (Ref holder : nodes_.at(object).holders) {
      Shape shape = holder->klass()->shape;
      if ((shape == Shape::kSoftReference || shape == Shape::kWeakReference) &&
          load_referent(holder, false) == object) {
        store_reference_unreported(holder, special_offsets.referent, nullptr);
      } else if (Ref& blame = nodes_.at(holder).blame; !blame) {
        blame = object;
        // A mirror is in the snapshot, or there is no snapshot.
        if (!is_mirror(holder)) unfit_.push_back(holder);
      }
    }
  }
}

void ObjectGraph::add_all(std::span<const Ref> roots, bool are_archived) {
  std::vector<Ref> pending;
  auto reach = [&](Ref object) -> Node* {
    if (are_archived && is_mirror(object) && is_boot_class(*class_of_mirror(object))) return nullptr;
    auto [node, is_new] = nodes_.try_emplace(object);
    if (is_new) pending.push_back(object);
    return &node->second;
  };
  for (Ref root : roots) reach(root);
  for (size_t next = 0; next < pending.size(); ++next) {
    Ref object = pending[next];
    const Class& klass = is_mirror(object) ? *class_of_mirror(object) : *object->klass();
    if (!is_boot_class(klass) || !(are_archived || is_mirror(object) || is_kept(klass))) {
      nodes_.at(object).blame = object;
      unfit_.push_back(object);
      continue;
    }
    for_each_reference(object, [&](size_t, Ref target) {
      if (Node* node = reach(target)) node->holders.push_back(object);
    });
  }
}

std::string ObjectGraph::explain(Ref object) const {
  std::string way =
      is_mirror(object) ? "class " + class_of_mirror(object)->external_name() : "a " + object->klass()->external_name();
  Ref next = nodes_.at(object).blame;
  return next == object ? way + ", which is of this run" : way + " -> " + explain(next);
}

ObjectImage::ObjectImage(std::span<const Ref> roots) {
  for (Ref root : roots) place(root);
  for (size_t next = 0; next < objects_.size(); ++next)
    for_each_reference(objects_[next], [&](size_t, Ref target) { place(target); });
}

void ObjectImage::place(Ref object) {
  if (offsets_.contains(object)) return;
  size_t size = object_size(object, *object->klass());
  if (size > kHeapImagePiece / 2) fail_dump("it would hold a humongous " + object->klass()->external_name());
  if (end_ % kHeapImagePiece + size > kHeapImagePiece) end_ = align_up(end_, kHeapImagePiece);
  offsets_[object] = end_;
  objects_.push_back(object);
  end_ += size;
}

Ref ObjectImage::address_of(Ref object) const { return reinterpret_cast<Ref>(kHeapImageAddress + offsets_.at(object)); }

std::vector<std::byte> ObjectImage::bytes() const {
  std::vector<std::byte> image(align_up(end_, kHeapImageAlignment));
  std::byte* end = image.data();
  for (Ref object : objects_) {
    std::byte* start = image.data() + offsets_.at(object);
    make_filler(end, start);
    end = start + object_size(object, *object->klass());
    std::memcpy(start, object, static_cast<size_t>(end - start));
    // Of the header, only the class and the identity hash outlast the run.
    auto hash = static_cast<uint32_t>(fast_identity_hash(object));
    make_instance(start, *object->klass())->lock_word.store_relaxed(hash ? kThinBit | hash << kLockPayloadShift : 0);
    for_each_reference(object, [&](size_t offset, Ref target) {
      write_image_reference(start + offset, reinterpret_cast<uintptr_t>(address_of(target)));
    });
  }
  make_filler(end, image.data() + image.size());
  return image;
}

}  // namespace weft::snapshot
