#include "runtime/loading/field_layout.h"

#include <algorithm>
#include <map>
#include <vector>

#include "base/flags.h"
#include "base/units.h"
#include "objects/shadow.h"
#include "runtime/races/races.h"

namespace weft {
namespace {

// The entries of one class stand together.
constexpr InjectedField kInjectedFields[] = {
    {"java/lang/Class", "vmclass", "J"},
    {"java/lang/Class", "vmsize", "I"},
    {"java/lang/ClassLoader", "vmloader", "J"},
    {"java/lang/Module", "vmmodule", "J"},
    {"java/lang/invoke/CallSite", "vmfact", "J"},
    {"java/lang/invoke/MemberName", "vmindex", "J"},
    {"java/lang/invoke/ResolvedMethodName", "vmtarget", "J"},
    {"jdk/internal/vm/Continuation", "vminspected", "B"},
    {"jdk/internal/vm/StackChunk", "vmwords", "[J"},
    {"jdk/internal/vm/StackChunk", "vmreferences", "[Ljava/lang/Object;"},
};

// Two cache lines, as the processor fetches them in pairs.
constexpr uint32_t kContentionPadding = 2 * kCacheLineSize;

// Places fields at increasing offsets, and small ones in the gaps that alignment leaves.
class FieldPacker {
 public:
  FieldPacker(uint32_t start, std::span<const ReferenceRun> inherited)
      : end_(start), runs_(inherited.begin(), inherited.end()) {}

  // References come first: they then form one run, which often continues the superclass's.
  void place(std::span<Field* const> fields, bool is_reference_class) {
    for (Field* field : fields) {
      if (field->type != BasicType::kReference) continue;
      field->offset = take(reference_bytes);
      std::string_view name = field->name->view();
      if (!is_reference_class || (name != "referent" && name != "discovered")) add_reference(field->offset);
    }
    for (uint32_t size : {8, 4, 2, 1}) {
      for (Field* field : fields) {
        if (field->type != BasicType::kReference && size_of(field->type) == size) field->offset = take(size);
      }
    }
  }

  // See objects/shadow.h.
  void place_shadows(std::span<Field* const> fields) {
    for (Field* field : fields) {
      if (!field->is_checked && !field->is_volatile()) continue;
      field->shadow_offset = take(kShadowWordBytes);
      if (field->is_checked) take(kShadowWordBytes);
    }
  }

  void pad() {
    end_ += kContentionPadding;
    gaps_.clear();
  }
  uint32_t end() const { return end_; }
  const std::vector<ReferenceRun>& runs() const { return runs_; }

 private:
  struct Gap {
    uint32_t start, end;
  };

  uint32_t take(uint32_t size) {
    // A gap ends on a larger alignment than anything that fits it, and sizes only shrink.
    for (Gap& gap : gaps_) {
      if (gap.end - gap.start >= size && gap.end % size == 0) return gap.end -= size;
    }
    uint32_t start = align_up(end_, size);
    if (start != end_) gaps_.push_back({end_, start});
    end_ = start + size;
    return start;
  }

  void add_reference(uint32_t offset) {
    if (!runs_.empty() && runs_.back().offset + runs_.back().count * reference_bytes == offset)
      ++runs_.back().count;
    else
      runs_.push_back({offset, 1});
  }

  uint32_t end_;
  std::vector<Gap> gaps_;
  std::vector<ReferenceRun> runs_;
};

bool is_boot_class_named(const Class& klass, std::string_view name) {
  return klass.name->view() == name && !klass.loader_data->loader();
}

Result<> index_shadows(MetadataDraft& draft, Class& klass) {
  if (klass.super) klass.shadow_offsets = klass.super->shadow_offsets;
  std::vector<uint32_t> offsets(klass.shadow_offsets.begin(), klass.shadow_offsets.end());
  for (const Field& field : klass.fields) {
    if (field.is_static() || field.shadow_offset == 0) continue;
    offsets.resize(std::max<size_t>(offsets.size(), field.offset + 1));
    offsets[field.offset] = field.shadow_offset | (field.is_checked ? kCheckedShadow : 0);
  }
  if (offsets.size() > klass.shadow_offsets.size()) klass.shadow_offsets = TRY(draft.copy(offsets));
  return {};
}

Result<> lay_out_instance_fields(MetadataDraft& draft, Class& klass) {
  std::vector<Field*> ordinary;
  std::map<size_t, std::vector<Field*>> contention_groups;
  for (Field& field : klass.fields) {
    if (field.is_static()) continue;
    size_t own_group = UINT16_MAX + size_t{1} + contention_groups.size();
    size_t group = field.contention_group_index != 0 ? field.contention_group_index : own_group;
    (field.is_contended ? contention_groups[group] : ordinary).push_back(&field);
  }

  if (klass.super) klass.references = klass.super->references;
  uint32_t start = klass.super ? klass.super->fields_end : sizeof(Object);
  if (flags.DetectRaces && (!klass.super || is_boot_class_named(klass, "java/lang/Thread"))) start += kShadowWordBytes;
  FieldPacker packer(start, klass.references);
  if (klass.is_contended) packer.pad();
  packer.place(ordinary, is_boot_class_named(klass, "java/lang/ref/Reference"));
  if (flags.DetectRaces) packer.place_shadows(ordinary);
  for (const auto& [group, fields] : contention_groups) {
    packer.pad();
    packer.place(fields, false);
    if (flags.DetectRaces) packer.place_shadows(fields);
  }
  if (klass.is_contended || !contention_groups.empty()) packer.pad();
  klass.fields_end = packer.end();
  klass.instance_size = align_up(packer.end(), kObjectAlignment);
  if (!ordinary.empty() || !contention_groups.empty()) klass.references = TRY(draft.copy(packer.runs()));
  return {};
}

Result<> lay_out_static_fields(MetadataDraft& draft, Class& klass) {
  std::vector<Field*> statics;
  for (Field& field : klass.fields) {
    if (field.is_static()) statics.push_back(&field);
  }
  FieldPacker packer(0, {});
  packer.place(statics, false);
  if (flags.DetectRaces) packer.place_shadows(statics);
  klass.mirror_size = align_up(packer.end(), kObjectAlignment);
  klass.static_references = TRY(draft.copy(packer.runs()));
  return {};
}

}  // namespace

std::span<const InjectedField> injected_fields_of(std::string_view boot_class_name) {
  auto belongs = [&](const InjectedField& field) { return field.class_name == boot_class_name; };
  const InjectedField* first = std::find_if(std::begin(kInjectedFields), std::end(kInjectedFields), belongs);
  return {first, std::find_if_not(first, std::end(kInjectedFields), belongs)};
}

Result<> lay_out_fields(MetadataDraft& draft, Class& klass) {
  if (flags.DetectRaces) choose_what_to_check(klass);
  TRY(lay_out_instance_fields(draft, klass));
  if (flags.DetectRaces) TRY(index_shadows(draft, klass));
  return lay_out_static_fields(draft, klass);
}

void place_static_fields(Class& klass, uint32_t base) {
  for (Field& field : klass.fields) {
    if (!field.is_static()) continue;
    field.offset += base;
    if (field.shadow_offset != 0) field.shadow_offset += base;
  }
  for (ReferenceRun& run : klass.static_references) run.offset += base;
  klass.mirror_size += base;
}

void record_special_offsets(Class& klass) {
  auto offset_of = [&](std::string_view name) {
    for (const Field& field : klass.fields) {
      if (field.name->view() == name) return field.offset;
    }
    fatal("the class library lacks a field that the collector needs");
  };
  std::string_view name = klass.name->view();
  if (name == "java/lang/Class") {
    special_offsets.mirror_class = offset_of("vmclass");
    special_offsets.mirror_size = offset_of("vmsize");
  } else if (name == "java/lang/ClassLoader") {
    special_offsets.loader_data = offset_of("vmloader");
  } else if (name == "java/lang/ref/Reference") {
    special_offsets.referent = offset_of("referent");
    special_offsets.discovered = offset_of("discovered");
    special_offsets.reference_next = offset_of("next");
  } else if (name == "java/lang/ref/SoftReference") {
    special_offsets.soft_timestamp = offset_of("timestamp");
    special_offsets.soft_clock = offset_of("clock");
    special_offsets.soft_reference = &klass;
  }
}

}  // namespace weft
