// An object's id is its address, and a class's that of its java.lang.Class. The format gives such a Class no instance
// fields, and knows nothing of a loader's roots. So that readers see what those keep alive, they appear as static
// fields with names in angle brackets.
#include "runtime/tools/hprof_heap.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "gc/access.h"
#include "gc/reachable_objects.h"
#include "objects/loader_data.h"
#include "objects/symbol.h"
#include "runtime/loading/known.h"
#include "runtime/support/backtrace.h"
#include "runtime/threading/thread_locks.h"
#include "threads/handshake.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr size_t kId = HprofWriter::kIdBytes;
// Every object names the stack that allocated it. This one is empty, and those of the threads follow it.
constexpr uint32_t kEmptyTrace = 1;

// A primitive type has the number that newarray gives it.
uint8_t hprof_type(BasicType type) { return type == BasicType::kReference ? 2 : static_cast<uint8_t>(type); }
size_t hprof_size(BasicType type) { return type == BasicType::kReference ? kId : size_of(type); }
uint64_t id_of(const void* address) { return reinterpret_cast<uintptr_t>(address); }

uint64_t hprof_value(Ref object, const Field& field) {
  if (field.type == BasicType::kReference) return id_of(load_traced_field(object, field.offset));
  return load_value(object, field.offset, field.type);
}

// Null unless `object` is written as a class. That of a primitive type is an ordinary instance.
const Class* described_class(Ref object) {
  const Class* klass = object->klass()->shape == Shape::kMirror ? class_of_mirror(object) : nullptr;
  return klass && !klass->is_primitive() ? klass : nullptr;
}

struct NamedValue {
  uint64_t name;
  BasicType type;
  uint64_t value;
};

struct DumpedClass {
  uint32_t serial = 0;
  std::vector<NamedValue> statics, declared_fields;
  std::vector<const Field*> instance_fields;  // Its own, then those of each superclass.
  size_t instance_bytes = 0;
};

struct DumpedStack {
  Thread* thread;
  std::vector<Activation> activations;
  std::vector<std::pair<Ref, uint32_t>> roots;  // With the depth of their frame.
};

class HeapWriter {
 public:
  explicit HeapWriter(HprofWriter& out) : out_(out), objects_(*the_heap) {}

  // Some readers need the records of each kind to be together, with the texts first.
  size_t write() {
    objects_.for_each([&](Ref object) {
      if (const Class* klass = described_class(object)) gather_class(*klass);
    });
    for_each_thread([&](Thread& thread) { gather_stack(thread); });
    for (const auto& [text, id] : texts_) {
      out_.begin(HprofRecord::kText, kId + text.size());
      out_.put_number(id, kId);
      out_.put_bytes(text);
    }
    for (const Class* klass : class_order_) write_loaded_class(*klass);
    write_frames();
    write_traces();
    for (const Class* klass : class_order_) write_class(*klass);
    for (const auto& [data, roots] : loader_roots_) write_loader_roots(*data, roots);
    objects_.for_each([&](Ref object) { write_object(object); });
    write_roots();
    return cut_arrays_;
  }

 private:
  uint64_t text_id(std::string_view text) {
    return texts_.try_emplace(std::string(text), texts_.size() + 1).first->second;
  }

  void gather_class(const Class& klass) {
    class_order_.push_back(&klass);
    DumpedClass& dumped = classes_[&klass];
    dumped.serial = class_order_.size();
    text_id(klass.name->view());
    for (const Field& field : klass.fields) {
      NamedValue named{text_id(field.name->view()), field.type,
                       field.is_static() ? hprof_value(klass.mirror(), field) : 0};
      (field.is_static() ? dumped.statics : dumped.declared_fields).push_back(named);
    }
    for (const Class* holder = &klass; holder; holder = holder->super) {
      for (const Field& field : holder->fields) {
        if (field.is_static()) continue;
        dumped.instance_fields.push_back(&field);
        dumped.instance_bytes += hprof_size(field.type);
      }
    }
    gather_hidden_references(klass, dumped.statics);
  }

  void gather_hidden_references(const Class& klass, std::vector<NamedValue>& statics) {
    const auto add = [&](std::string_view name, uint64_t id) {
      if (id != 0 && statics.size() < UINT16_MAX)
        statics.push_back({text_id("<" + std::string(name) + ">"), BasicType::kReference, id});
    };
    for (const Field& field : klass.mirror()->klass()->fields) {
      if (!field.is_static() && field.type == BasicType::kReference)
        add(field.name->view(), hprof_value(klass.mirror(), field));
    }
    auto [roots, is_new] = loader_roots_.try_emplace(klass.loader_data);
    if (!is_new) return;
    klass.loader_data->visit_roots([&](Ref* root) {
      if (Ref object = load_root(root)) roots->second.push_back(object);
    });
    add("loader roots", id_of(klass.loader_data));
  }

  void gather_stack(Thread& thread) {
    DumpedStack& stack = stacks_.emplace_back(DumpedStack{.thread = &thread});
    const auto add = [&](Method& method, uint32_t bci) {
      stack.activations.push_back({&method, bci});
      for (std::string_view text : {method.name->view(), method.descriptor->view(), source_file_of(*method.holder)})
        text_id(text);
      return true;
    };
    for (FrameIterator frames(thread.last_frame); !frames.done(); frames.next()) {
      const FrameLink frame = frames.link();
      visit_activations(frame, add);
      // The references of inlined methods count as their caller's.
      visit_frame_roots(frame, [&](Ref* root) {
        if (*root) stack.roots.emplace_back(*root, stack.activations.size() - 1);
      });
    }
  }

  void write_loaded_class(const Class& klass) {
    out_.begin(HprofRecord::kLoadedClass, 2 * (4 + kId));
    out_.put_u4(classes_.at(&klass).serial);
    out_.put_id(klass.mirror());
    out_.put_u4(kEmptyTrace);
    out_.put_number(text_id(klass.name->view()), kId);
  }

  // A frame's id is the address of its Activation.
  void write_frames() {
    constexpr int kNativeLine = -3;
    for (const DumpedStack& stack : stacks_) {
      for (const Activation& activation : stack.activations) {
        const Method& method = *activation.method;
        out_.begin(HprofRecord::kFrame, 4 * kId + 2 * 4);
        out_.put_id(&activation);
        for (std::string_view text : {method.name->view(), method.descriptor->view(), source_file_of(*method.holder)})
          out_.put_number(text_id(text), kId);
        out_.put_u4(classes_.at(method.holder).serial);
        out_.put_u4(method.is_native() ? kNativeLine : method.line_at(activation.bci));
      }
    }
  }

  void write_trace(uint32_t thread_serial, std::span<const Activation> activations) {
    out_.begin(HprofRecord::kStackTrace, 3 * 4 + activations.size() * kId);
    out_.put_u4(kEmptyTrace + thread_serial);
    out_.put_u4(thread_serial);
    out_.put_u4(activations.size());
    for (const Activation& activation : activations) out_.put_id(&activation);
  }

  void write_traces() {
    write_trace(0, {});
    for (size_t i = 0; i < stacks_.size(); i++) {
      if (is_java_thread(*stacks_[i].thread)) write_trace(i + 1, stacks_[i].activations);
    }
  }

  void write_class(const Class& klass) {
    const DumpedClass& dumped = classes_.at(&klass);
    size_t size = 7 * kId + 2 * 4 + 3 * 2 + (dumped.statics.size() + dumped.declared_fields.size()) * (kId + 1);
    for (const NamedValue& field : dumped.statics) size += hprof_size(field.type);
    out_.begin(HprofEntry::kClass, size);
    out_.put_id(klass.mirror());
    out_.put_u4(kEmptyTrace);
    out_.put_id(klass.super && !klass.is_interface() ? klass.super->mirror() : nullptr);
    out_.put_id(klass.loader_data->loader());
    // The signers and the protection domain are among the hidden references, and two ids are reserved.
    for (int i = 0; i < 4; i++) out_.put_id(nullptr);
    out_.put_u4(dumped.instance_bytes);
    out_.put_number(0, 2);  // No constant pool.
    write_fields(dumped.statics, true);
    write_fields(dumped.declared_fields, false);
  }

  void write_fields(std::span<const NamedValue> fields, bool with_values) {
    out_.put_number(fields.size(), 2);
    for (const NamedValue& field : fields) {
      out_.put_number(field.name, kId);
      out_.put_number(hprof_type(field.type), 1);
      if (with_values) out_.put_number(field.value, hprof_size(field.type));
    }
  }

  // Returns the length that fits.
  size_t begin_array(const void* id, const Class& klass, size_t length) {
    const bool has_references = klass.shape == Shape::kReferenceArray;
    const size_t header = kId + 2 * 4 + (has_references ? kId : 1),
                 element = has_references ? kId : size_of(klass.element_type);
    const size_t kept = std::min(length, (HprofWriter::kLargestEntry - header) / element);
    if (kept < length) cut_arrays_++;
    out_.begin(has_references ? HprofEntry::kReferenceArray : HprofEntry::kPrimitiveArray, header + kept * element);
    out_.put_id(id);
    out_.put_u4(kEmptyTrace);
    out_.put_u4(kept);
    if (has_references)
      out_.put_id(klass.mirror());
    else
      out_.put_number(hprof_type(klass.element_type), 1);
    return kept;
  }

  // As an Object[], whose id is an address outside the heap.
  void write_loader_roots(const LoaderData& data, std::span<const Ref> roots) {
    const Class& object_array = *object_class.if_loaded()->array_class.load_acquire();
    for (Ref root : roots.first(begin_array(&data, object_array, roots.size()))) out_.put_id(root);
  }

  void write_primitives(Ref array, const Class& klass) {
    const size_t element = size_of(klass.element_type), size = begin_array(array, klass, array_length(array)) * element;
    alignas(8) std::array<char, 16 * kKiB> chunk;
    for (size_t done = 0; done < size; done += chunk.size()) {
      const size_t count = std::min(chunk.size(), size - done);
      read_primitives(array, klass.instance_size + done, chunk.data(), count);
      for (size_t at = 0; element > 1 && at < count; at += element)
        std::reverse(chunk.data() + at, chunk.data() + at + element);
      out_.put_bytes({chunk.data(), count});
    }
  }

  void write_object(Ref object) {
    const Class& klass = *object->klass();
    if (klass.shape == Shape::kPrimitiveArray) {
      write_primitives(object, klass);
    } else if (klass.shape == Shape::kReferenceArray) {
      const size_t length = begin_array(object, klass, array_length(object));
      for (size_t i = 0; i < length; i++) out_.put_id(load_element<Ref>(object, i));
    } else if (!described_class(object)) {
      const DumpedClass& dumped = classes_.at(&klass);
      out_.begin(HprofEntry::kInstance, 2 * (kId + 4) + dumped.instance_bytes);
      out_.put_id(object);
      out_.put_u4(kEmptyTrace);
      out_.put_id(klass.mirror());
      out_.put_u4(dumped.instance_bytes);
      for (const Field* field : dumped.instance_fields)
        out_.put_number(hprof_value(object, *field), hprof_size(field->type));
    }
  }

  void write_root(HprofEntry kind, Ref object, std::initializer_list<uint32_t> details = {}) {
    if (!object) return;
    out_.begin(kind, kId + 4 * details.size());
    out_.put_id(object);
    for (uint32_t detail : details) out_.put_u4(detail);
  }

  void write_thread_roots(const DumpedStack& stack, uint32_t serial) {
    constexpr uint32_t kNoFrame = UINT32_MAX;
    Thread& thread = *stack.thread;
    visit_thread_code(thread, [&](Ref object) {
      const Class* klass = described_class(object);
      if (klass && !klass->loader_data->is_permanent()) write_root(HprofEntry::kOtherRoot, object);
    });
    if (!is_java_thread(thread))
      return visit_thread_roots(thread, [&](Ref* root) { write_root(HprofEntry::kOtherRoot, *root); });
    write_root(HprofEntry::kThreadRoot, thread.carrier_object, {serial, kEmptyTrace + serial});
    for (auto [object, depth] : stack.roots) write_root(HprofEntry::kFrameRoot, object, {serial, depth});
    for (Ref entry : std::span(thread.locks.base, thread.locks.top))
      write_root(HprofEntry::kMonitorRoot, LockStack::object_of(entry));
    visit_roots_outside_frames(thread, [&](Ref* root) {
      if (*root != thread.carrier_object) write_root(HprofEntry::kLocalRoot, *root, {serial, kNoFrame});
    });
  }

  void write_roots() {
    for (size_t i = 0; i < stacks_.size(); i++) write_thread_roots(stacks_[i], i + 1);
    for_each_global_root(*the_heap, [&](Ref object) {
      out_.begin(HprofEntry::kGlobalRoot, 2 * kId);
      out_.put_id(object);
      out_.put_id(nullptr);  // The handle.
    });
    for (const Class* klass : class_order_) {
      if (klass->loader_data->is_permanent()) write_root(HprofEntry::kPermanentClass, klass->mirror());
    }
  }

  HprofWriter& out_;
  ReachableObjects objects_;
  std::unordered_map<std::string, uint64_t> texts_;
  std::unordered_map<const Class*, DumpedClass> classes_;
  std::vector<const Class*> class_order_;
  std::unordered_map<const LoaderData*, std::vector<Ref>> loader_roots_;
  std::vector<DumpedStack> stacks_;
  size_t cut_arrays_ = 0;
};

}  // namespace

size_t write_heap(HprofWriter& writer) { return HeapWriter(writer).write(); }

}  // namespace weft
