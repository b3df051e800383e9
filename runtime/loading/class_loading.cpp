#include "runtime/loading/class_loading.h"

#include "base/flags.h"
#include "base/log.h"
#include "gc/concurrent_unloading.h"
#include "runtime/interpreter/calls.h"
#include "runtime/loading/array_classes.h"
#include "runtime/loading/boot_class_path.h"
#include "runtime/loading/class_definition.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/field_layout.h"
#include "runtime/loading/hierarchy.h"
#include "runtime/loading/known.h"
#include "runtime/loading/mirrors.h"
#include "runtime/loading/module_definition.h"
#include "runtime/snapshot/snapshot.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constinit KnownMethod load_class_method("java/lang/ClassLoader", "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");

struct ArrayName {
  size_t dimensions;
  Class* primitive;          // The element, or null.
  std::string_view element;  // Otherwise.
};

// Empty if `name`, which starts with a bracket, is malformed.
std::optional<ArrayName> split_array_name(std::string_view name) {
  size_t dimensions = name.find_first_not_of('[');
  if (dimensions > UINT8_MAX) return std::nullopt;
  std::string_view element = name.substr(dimensions);
  BasicType type = basic_type_of(element[0]);
  if (element.size() == 1 && type < BasicType::kReference) return ArrayName{dimensions, &primitive_class(type), {}};
  if (element.size() < 3 || element[0] != 'L' || element[1] == '[' || element.back() != ';') return std::nullopt;
  return ArrayName{dimensions, nullptr, element.substr(1, element.size() - 2)};
}

Result<Class*> find_array_class(Thread& self, LoaderData& initiating, std::string_view name) {
  std::optional<ArrayName> array = split_array_name(name);
  if (!array) return nullptr;
  Class* klass = array->primitive ? array->primitive : TRY(find_class(self, initiating, array->element));
  for (size_t i = 0; klass && i < array->dimensions; ++i) klass = TRY(array_class_of(self, *klass));
  return klass;
}

// Threads that want the same class all derive it, and all but one give theirs up. Nobody waits for another's
// supertypes, so loading cannot deadlock.
Result<Class*> find_boot_class(Thread& self, std::string_view name) {
  const Module& module = boot_module_for_class(name);
  std::optional<BootClassFile> file = find_boot_class_file(self, module, name);
  if (!file) return nullptr;
  ClassDefinition definition;
  definition.name = name;
  definition.bytes = file->bytes;
  definition.bytes_are_permanent = file->storage.empty();
  if (flags.DumpSharedSpaces) {
    definition.bytes = copy_to_snapshot(file->bytes);
    definition.bytes_are_permanent = true;
  }
  definition.may_exist = true;
  definition.boot_path_entry = file->path_entry ? file->path_entry : "";
  std::string source;
  if (is_logged(LogTopic::kClassLoad)) source = file->path_entry ? file->path_entry : "jrt:/" + module.name;
  definition.source = source;
  return define_class(self, boot_loader_data(), definition);
}

Result<Class*> ask_class_loader(Thread& self, LoaderTables& loader, std::string_view name) {
  if (!loader.owner.is_immortal()) unload_classes_if_due(self);
  LoaderLock lock(self, loader.owner);
  if (Class* known = loader.dictionary.find(name)) return known;
  // A parallel-capable loader may ask for the name again on purpose, as its own lock is re-entrant.
  LoadingStep step(LoadingStep::kAskingLoader, loader, name);
  TRY(lock.is_held() ? step.check(self) : check_c_stack(self));

  Method* method = TRY(load_class_method.get(self));
  Ref binary_name = TRY(new_string(self, dotted(name)));
  Rooted mirror(self, TRY(call_virtual<Ref>(self, *method, loader.owner.loader(), binary_name)));
  Class* klass = mirror.get() ? class_of_mirror(mirror.get()) : nullptr;
  if (!klass || klass->name->view() != name || klass->is_hidden || klass->is_primitive()) return nullptr;
  // If a racing call gave another class, the first one recorded stands for everyone.
  return enter_class(self, loader, *klass, [] { return Result<>(); });
}

Result<> load_first_classes(Thread& self) {
  TRY(object_class.load(self));
  TRY(create_first_mirrors(self, *TRY(class_class.load(self))));
  TRY(create_primitive_classes(self));
  TRY(string_class.load(self));
  return {};
}

bool forget_classes_of(const LoaderData& dead, UnloadingPace& pace) {
  for (Class* klass = dead.classes.load_relaxed(); klass; klass = klass->next_in_loader) {
    remove_from_hierarchy(*klass);
    if (is_logged(LogTopic::kClassUnload) && !klass->is_array()) {
      log_info(LogTopic::kClassUnload,
               fmt::format("unloading class {} {:#018x}", klass->external_name(), reinterpret_cast<uintptr_t>(klass)));
    }
    if (!pace.may_go_on()) return false;
  }
  return true;
}

class LoadingRoots final : public RootSource {
 public:
  void unload_classes(UnloadingPace& pace) override {
    LoaderData::for_each_while([&](LoaderData& data) {
      if (!data.is_live()) return forget_classes_of(data, pace);
      if (&data.tables->owner == &data) forget_unloaded_modules(*data.tables);
      return pace.may_go_on();
    });
  }
};

}  // namespace

bool start_class_loading(Thread& self, std::string& error) {
  if (!open_boot_class_path(error)) return false;
  create_boot_loader_data(place_of_boot_loader());
  create_base_module(*boot_loader_data().tables);
  if (is_using_snapshot()) {
    adopt_snapshot_classes();
    return true;
  }
  if (load_first_classes(self).ok()) return true;
  error = "Unable to load the first classes of java.base";
  return false;
}

RootSource& class_loading_roots() {
  static RootSource& roots = *new LoadingRoots;
  return roots;
}

Class* find_loaded_class(LoaderData& initiating, std::string_view name) {
  if (!name.starts_with('[')) return initiating.tables->dictionary.find(name);
  std::optional<ArrayName> array = split_array_name(name);
  if (!array) return nullptr;
  Class* klass = array->primitive ? array->primitive : find_loaded_class(initiating, array->element);
  for (size_t i = 0; klass && i < array->dimensions; ++i) klass = klass->array_class.load_acquire();
  return klass;
}

Result<Class*> find_class(Thread& self, LoaderData& initiating, std::string_view name) {
  if (name.starts_with('[')) return find_array_class(self, initiating, name);
  LoaderTables& loader = *initiating.tables;
  if (Class* known = loader.dictionary.find(name)) return known;
  if (name.size() > UINT16_MAX) return nullptr;
  return loader.kind == LoaderKind::kBoot ? find_boot_class(self, name) : ask_class_loader(self, loader, name);
}

Result<Class*> load_class(Thread& self, LoaderData& initiating, std::string_view name) {
  Result<Class*> found = find_class(self, initiating, name);
  if (found.ok() && found.value()) return found;
  if (!found.ok() && !pending_exception_is(self, kClassNotFoundException)) return Thrown{};
  return throw_message(self, kNoClassDefFoundError, name, take_exception(self));
}

Result<Class*> load_class_by_descriptor(Thread& self, LoaderData& initiating, std::string_view descriptor) {
  if (descriptor[0] == '[') return load_class(self, initiating, descriptor);
  if (descriptor[0] == 'L') return load_class(self, initiating, descriptor.substr(1, descriptor.size() - 2));
  return &primitive_class(basic_type_of(descriptor[0]));
}

}  // namespace weft
