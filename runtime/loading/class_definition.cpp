#include "runtime/loading/class_definition.h"

#include <algorithm>
#include <utility>

#include "base/flags.h"
#include "base/log.h"
#include "objects/bytecodes.h"
#include "runtime/agents/transformers.h"
#include "runtime/classfile/parser.h"
#include "runtime/classfile/verifier.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/launch/arguments.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/dispatch_tables.h"
#include "runtime/loading/field_layout.h"
#include "runtime/loading/hierarchy.h"
#include "runtime/loading/loader_tables.h"
#include "runtime/loading/mirrors.h"
#include "runtime/loading/module_definition.h"
#include "runtime/loading/supertype_checks.h"
#include "runtime/management/counters.h"
#include "runtime/natives/builtins.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

constexpr std::pair<std::string_view, Shape> kSpecialShapes[] = {
    {"java/lang/Class", Shape::kMirror},
    {"java/lang/ClassLoader", Shape::kLoader},
    {"java/lang/ref/SoftReference", Shape::kSoftReference},
    {"java/lang/ref/WeakReference", Shape::kWeakReference},
    {"java/lang/ref/FinalReference", Shape::kFinalReference},
    {"java/lang/ref/PhantomReference", Shape::kPhantomReference},
};

// One attempt at deriving a class. Nothing outside it learns of the class before complete().
class ClassBuilder {
 public:
  // `hidden` is null for an ordinary class.
  ClassBuilder(Thread& self, LoaderData& owner, const ClassDefinition& definition, const HiddenClassOptions* hidden)
      : self_(self), loader_(*owner.tables), definition_(definition), hidden_(hidden), draft_(self, owner) {}

  Result<Class*> build() {
    TRY(parse());
    TRY(load_supertypes());
    if (name_.starts_with("java/") && !loader_.is_privileged())
      return throw_new(self_, "java/lang/SecurityException", "Prohibited package name: {}",
                       dotted(package_name_of(name_)));
    Package& package = package_for_class(loader_, name_);
    Vtable vtable = build_vtable({parsed_, super_, &package, parsed_.methods});
    TRY(allocate_class(package, vtable.slots));
    TRY(check_supertypes(self_, *class_));
    if (const Method* overridden = vtable.overridden_final) {
      return throw_new(self_, kIncompatibleClassChangeError, "class {} overrides final method {}.{}{}",
                       class_->external_name(), overridden->holder->external_name(), overridden->name->view(),
                       overridden->descriptor->view());
    }
    TRY(adopt_members());
    TRY(inherit_supertypes(draft_, *class_));
    TRY(build_itable(draft_, *class_));
    TRY(lay_out_fields(draft_, *class_));
    derive_properties();
    return class_;
  }

  // The last steps before the class is published. It fails only while they can still be undone.
  Result<> complete() {
    TRY(create_mirror(self_, *class_, definition_.protection_domain, definition_.class_data));
    draft_.keep();
    if (is_boot()) {
      record_special_offsets(*class_);
      // Relaxed: the text never changes, and is older than any thread that can ask.
      const char* none = nullptr;
      class_->package->source.compare_exchange_strong(none, definition_.boot_path_entry, std::memory_order_relaxed);
    }
    add_to_hierarchy(self_, *class_);
    count_loaded_class(*class_->loader_data, definition_.bytes.size());
    if (is_logged(LogTopic::kClassLoad))
      log_info(LogTopic::kClassLoad, fmt::format("{} source: {}", class_->external_name(), definition_.source));
    return {};
  }

 private:
  bool is_boot() const { return loader_.kind == LoaderKind::kBoot; }

  Result<> parse() {
    if (is_boot() && !hidden_ && definition_.name) injected_ = injected_fields_of(*definition_.name);
    ParseOptions options;
    options.name = definition_.name.value_or("");
    options.is_trusted = !should_verify(draft_.owner());
    options.is_privileged = loader_.is_privileged() || (hidden_ && hidden_->honours_vm_annotations);
    options.honours_contended = !flags.RestrictContended;
    options.is_hidden = hidden_;
    options.preview_enabled = arguments().enable_preview;
    options.spare_fields = static_cast<uint32_t>(injected_.size());

    Bytes bytes = definition_.bytes;
    if (!definition_.bytes_are_permanent) {
      std::span<uint8_t> copy = TRY(draft_.allocate_array<uint8_t>(bytes.size()));
      std::copy(bytes.begin(), bytes.end(), copy.begin());
      bytes = copy;
    }
    ParseError error;
    bool parsed = false;
    TRY(draft_.record([&] {
      parsed_ = {};
      parsed = parse_class(draft_.owner(), bytes, options, parsed_, error);
      return parsed || error.kind != ParseError::Kind::kOutOfMetaspace;
    }));
    if (parsed_.name) name_ = hidden_ && !options.name.empty() ? options.name : parsed_.name->view();
    if (parsed) return {};
    // HotSpot loads each superinterface as it reads its name, so their errors come before those further on.
    if (parsed_.interface_count() > 0) TRY(load_supertypes(/*only_interfaces=*/true));
    return throw_message(self_, error.exception_class(), error.message);
  }

  Result<> load_supertypes(bool only_interfaces = false) {
    if (parsed_.super_class_index == 0) return {};
    LoadingStep step(LoadingStep::kLoadingSupertypes, loader_, name_);
    // A hidden class's name stands for nothing, and may well be that of its superclass.
    TRY(hidden_ ? check_c_stack(self_) : step.check(self_));
    auto load = [&](uint16_t index) -> Result<Class*> {
      std::string_view name = parsed_.pool->class_name_at(index);
      if (!hidden_ && name == name_) return throw_message(self_, kClassCircularityError, name_);
      return load_class(self_, loader_.owner, name);
    };
    interfaces_ = TRY(draft_.allocate_array<Class*>(parsed_.interface_count()));
    for (uint32_t i = 0; i < interfaces_.size(); ++i) {
      interfaces_[i] = TRY(load(parsed_.interface_index(i)));
      TRY(check_is_interface(self_, name_, *interfaces_[i]));
    }
    if (!only_interfaces) super_ = TRY(load(parsed_.super_class_index));
    return {};
  }

  Result<> allocate_class(Package& package, const std::vector<Method*>& vtable) {
    class_ = static_cast<Class*>(TRY(draft_.allocate(sizeof(Class) + vtable.size() * sizeof(void*), kClassAlignment)));
    Class& klass = *class_;
    std::copy(vtable.begin(), vtable.end(), klass.vtable());
    klass.vtable_length = static_cast<uint32_t>(vtable.size());
    klass.access_flags = parsed_.access_flags;
    klass.loader_data = &draft_.owner();
    klass.name = parsed_.name;
    klass.package = &package;
    klass.super = super_;
    klass.interfaces = interfaces_;
    klass.pool = parsed_.pool;
    klass.attributes = parsed_.attributes;
    klass.major_version = parsed_.major_version;
    klass.minor_version = parsed_.minor_version;
    klass.this_class_index = parsed_.this_class_index;
    klass.is_contended = parsed_.is_contended;
    klass.has_default_methods = parsed_.has_default_methods;
    klass.pool->holder = &klass;
    klass.pool->resolved[klass.this_class_index].store_relaxed(reinterpret_cast<uintptr_t>(&klass));
    if (hidden_) {
      klass.is_hidden = true;
      klass.name = intern(draft_.owner(), fmt::format("{}+{:#018x}", name_, reinterpret_cast<uintptr_t>(&klass)));
      klass.nest_host.store_relaxed(hidden_->nest_host ? hidden_->nest_host : &klass);
    }
    return {};
  }

  Result<> adopt_members() {
    Class& klass = *class_;
    klass.methods = parsed_.methods;
    klass.fields = {parsed_.fields.data(), parsed_.fields.size() + injected_.size()};
    for (size_t i = 0; i < injected_.size(); ++i) {
      Field& field = klass.fields[parsed_.fields.size() + i];
      field.access_flags = kAccPrivate;
      field.is_injected = true;
      field.name = intern(injected_[i].name);
      field.descriptor = intern(injected_[i].descriptor);
      field.type = basic_type_of(injected_[i].descriptor[0]);
    }
    for (Field& field : klass.fields) field.holder = &klass;
    for (Method& method : klass.methods) method.holder = &klass;
    klass.method_lookup = TRY(draft_.allocate_array<uint16_t>(Class::lookup_length(klass.methods.size())));
    klass.field_lookup = TRY(draft_.allocate_array<uint16_t>(Class::lookup_length(klass.fields.size())));
    klass.index_members();
    if (is_boot() && !hidden_) bind_builtins(klass);
    for (Method& method : klass.methods) prepare_method(method);
    return {};
  }

  void derive_properties() {
    Class& klass = *class_;
    if (!super_) return;
    klass.shape = super_->shape;
    for (auto [name, shape] : kSpecialShapes) {
      if (is_boot() && klass.name->view() == name) klass.shape = shape;
    }
    // No other loader can define these names.
    klass.is_record = parsed_.is_record && klass.is_final() && super_->name->view() == "java/lang/Record";
    klass.is_cloneable = std::any_of(klass.itable.begin(), klass.itable.end(), [](const ItableEntry& entry) {
      return entry.interface->name->view() == "java/lang/Cloneable";
    });

    static const Symbol* const finalize = intern("finalize");
    static const Symbol* const no_arguments = intern("()V");
    const Method* finalizer = klass.find_method(finalize, no_arguments);
    if (!finalizer) {
      klass.has_finalizer = super_->has_finalizer;
    } else if (arguments().finalization) {
      bool is_empty = finalizer->code.size() == 1 && finalizer->code[0] == static_cast<uint8_t>(Opcode::kReturn);
      klass.has_finalizer = !is_empty;
    }
  }

  ClassLoadingTimer timer_;
  Thread& self_;
  LoaderTables& loader_;
  const ClassDefinition& definition_;
  const HiddenClassOptions* hidden_;
  MetadataDraft draft_;

  std::span<const InjectedField> injected_;
  ParsedClass parsed_;
  std::string_view name_;  // Without the suffix of a hidden class.
  Class* super_ = nullptr;
  std::span<Class*> interfaces_;
  Class* class_ = nullptr;
};

Result<Class*> define_hidden_class_in(Thread& self, LoaderData& owner, const ClassDefinition& definition,
                                      const HiddenClassOptions& options) {
  ClassBuilder builder(self, owner, definition, &options);
  Class* klass = TRY(builder.build());
  TRY(builder.complete());
  if (options.nest_host && options.nest_host->is_hidden) owner.add_root(options.nest_host->mirror());
  return klass;
}

}  // namespace

Result<Class*> define_class(Thread& self, LoaderData& loader, const ClassDefinition& given) {
  LoaderTables& tables = *loader.tables;
  if (!tables.owner.is_immortal()) unload_classes_if_due(self);
  LoaderLock lock(self, loader);
  ClassDefinition definition = given;
  std::vector<uint8_t> transformed;
  if (has_transformers()) transform_class_file(self, loader, definition, transformed);
  ClassBuilder builder(self, tables.owner, definition, nullptr);
  Class* klass = TRY(builder.build());
  Class* entered = TRY(enter_class(self, tables, *klass, [&] { return builder.complete(); }));
  if (entered == klass || definition.may_exist) return entered;
  return throw_new(self, kLinkageError, "loader {} attempted duplicate {} definition for {}. ({})",
                   describe_loader(loader), describe_kind(*klass), klass->external_name(),
                   describe_location_with_parent(*klass));
}

Result<Class*> define_hidden_class(Thread& self, LoaderData& loader, const ClassDefinition& definition,
                                   const HiddenClassOptions& options) {
  unload_classes_if_due(self);
  bool joins_snapshot = flags.DumpSharedSpaces && !loader.loader();
  if (options.is_strong || joins_snapshot)
    return define_hidden_class_in(self, loader.tables->owner, definition, options);
  LoaderData& own = *LoaderData::create(loader.loader(), false, [&](LoaderData& data) { data.tables = loader.tables; });
  own.pin();
  Result<Class*> klass = define_hidden_class_in(self, own, definition, options);
  own.unpin();
  return klass;
}

}  // namespace weft
