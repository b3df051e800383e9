#include "runtime/snapshot/class_reset.h"

#include <cstring>

#include "objects/bytecodes.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/interpreter/quick_code.h"
#include "runtime/loading/hierarchy.h"
#include "runtime/loading/known.h"
#include "runtime/loading/resolution.h"
#include "runtime/snapshot/dumping.h"
#include "runtime/snapshot/kept_classes.h"
#include "runtime/snapshot/library_facts.h"
#include "runtime/snapshot/object_graph.h"

namespace weft::snapshot {
namespace {

// Lists the objects of the library's archived statics.
void reset_mirror(const Class& klass, std::vector<Ref>& archived) {
  for (std::string_view cache : kMirrorCaches) KnownField<Ref>("java/lang/Class", cache).set(klass.mirror(), nullptr);
  for (const Field& field : klass.fields) {
    if (!field.is_static()) continue;
    if (!is_saved_static(field)) {
      store_value(klass.mirror(), field.offset, field.type, 0);
    } else if (Ref value = is_archived_static(field) ? load_field<Ref>(klass.mirror(), field.offset) : nullptr) {
      archived.push_back(value);
    }
  }
}

void reset_state(Class& klass) {
  if (!is_kept(klass)) klass.state.store_relaxed(ClassState::kLinked);
  klass.initialization_error = nullptr;
  klass.is_never_biased.store_relaxed(false);
  klass.bias_cost.store_relaxed(0);
  klass.bias_cost_second.store_relaxed(0);
}

void reset_method(Method& method) {
  prepare_method(method);
  method.profile.store_relaxed(nullptr);
  method.native_function.store_relaxed(nullptr);
  method.reference_maps.store_relaxed(nullptr);
  method.is_overridden.store_relaxed(false);
}

// The training's own classes have weakened what the compiler may assume.
void derive_hierarchy_again(Thread& self, std::span<Class* const> classes) {
  for (Class* klass : classes) {
    if (!klass->pool) continue;
    klass->has_subclass.store_relaxed(false);
    klass->implementor.store_relaxed(nullptr);
  }
  for (Class* klass : classes) {
    if (klass->pool) add_to_hierarchy(self, *klass);
    if (!klass->is_array()) continue;
    for (Class* interface : klass->interfaces) interface->implementor.store_relaxed(interface);
  }
}

// So that a run finds them without a look at the symbols, and without writing to the pool.
void resolve_loaded_entries(Thread& self, ConstantPool& pool) {
  for (uint32_t index = 1; index < pool.length; ++index) {
    if (pool.resolved[index].load_relaxed() & ConstantPool::kFailed) pool.resolved[index].store_relaxed(0);
    ConstantTag tag = pool.tag_at(index);
    if (tag == ConstantTag::kClass) try_resolve_class(self, pool, index);
    if (tag == ConstantTag::kFieldref) try_resolve_field(self, pool, index);
    if (tag == ConstantTag::kMethodref || tag == ConstantTag::kInterfaceMethodref)
      try_resolve_method(self, pool, index);
  }
}

// Shows `keeps` each link that the library has made for the class, as its root, which may be null. A link that it does
// not keep is made again at first use.
void filter_links(Class& klass, FunctionRef<bool(Ref*)> keeps) {
  auto keeps_call = [&](const LinkedCall& call) {
    return call.invoker && is_kept(*call.invoker->holder) && keeps(call.appendix);
  };
  ConstantPool& pool = *klass.pool;
  for (uint32_t index = 1; index < pool.length; ++index) {
    ConstantTag tag = pool.tag_at(index);
    bool is_object = tag == ConstantTag::kString || tag >= ConstantTag::kMethodHandle;
    const LinkedCall* call = pool.linked_call_at(index);
    Ref* constant = is_object ? pool.resolved_at<Ref>(index) : nullptr;
    if ((call && !keeps_call(*call)) || (constant && !keeps(constant))) pool.resolved[index].store_relaxed(0);
  }
  for (Method& method : klass.methods) {
    uint8_t* quick = method.quick_code.load_relaxed();
    for (uint32_t bci = 0; quick && bci < method.code.size(); bci += instruction_length(method.code, bci)) {
      const LinkedCall* call = dynamic_call_at(quick + bci);
      bool has_lost_entry = quick[bci] == static_cast<uint8_t>(Quick::kCallLinked) &&
                            !pool.linked_call_at(pool_index_at(method.code, bci));
      if (has_lost_entry || (call && !keeps_call(*call)))
        std::memcpy(quick + bci, &method.code[bci], instruction_length(method.code, bci));
    }
  }
}

}  // namespace

std::vector<Ref*> reset_classes(Thread& self) {
  const std::vector<Class*> classes = boot_classes();
  std::vector<Ref> archived, others;
  for (Class* klass : classes) {
    reset_mirror(*klass, archived);
    others.push_back(klass->mirror());
    if (!klass->pool) continue;
    resolve_loaded_entries(self, *klass->pool);
    filter_links(*klass, [&](Ref* root) {
      if (root && *root) others.push_back(*root);
      return true;
    });
  }

  const ObjectGraph graph(archived, others);
  std::vector<Ref*> roots;
  for (Class* klass : classes) {
    if (!graph.is_fit(klass->mirror())) fail_dump(graph.explain(klass->mirror()));
    roots.push_back(klass->mirror_root);
    reset_state(*klass);
    if (!klass->pool) continue;
    filter_links(*klass, [&](Ref* root) {
      if (!root || !*root) return true;
      if (graph.is_fit(*root)) roots.push_back(root);
      return graph.is_fit(*root);
    });
  }
  for_each_boot_method(&reset_method);
  derive_hierarchy_again(self, classes);
  return roots;
}

}  // namespace weft::snapshot
