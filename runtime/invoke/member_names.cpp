// The natives of MethodHandleNatives: they tie a MemberName to the member that it names.
#include "runtime/invoke/member_names.h"

#include <algorithm>
#include <string>

#include "runtime/compilation/tiering.h"
#include "runtime/invoke/call_sites.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/resolution.h"
#include "runtime/natives/builtins.h"
#include "runtime/reflection/members.h"
#include "runtime/support/allocation.h"
#include "runtime/support/boxing.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "threads/handles.h"

namespace weft {
namespace {

constexpr std::string_view kMemberName = "java/lang/invoke/MemberName";
constinit KnownField<Ref> member_class(kMemberName, "clazz"), member_simple_name(kMemberName, "name"),
    member_type(kMemberName, "type");
constinit KnownField<int32_t> member_flags(kMemberName, "flags");
constinit KnownField<int64_t> member_offset(kMemberName, "vmindex");
constinit KnownClass resolved_name_class("java/lang/invoke/ResolvedMethodName");
constinit KnownField<Ref> resolved_name_holder("java/lang/invoke/ResolvedMethodName", "vmholder");
constinit KnownField<Ref> method_type_result("java/lang/invoke/MethodType", "rtype"),
    method_type_parameters("java/lang/invoke/MethodType", "ptypes");
constinit KnownField<Ref, AccessMode::kVolatile> call_site_target("java/lang/invoke/CallSite", "target");
constinit KnownClass reflected_field_class("java/lang/reflect/Field");

// MethodHandleNatives.Constants.
constexpr int32_t kMemberIsMethod = 0x1'0000, kMemberIsConstructor = 0x2'0000, kMemberIsField = 0x4'0000,
                  kMemberIsCallerSensitive = 0x10'0000, kMemberIsTrustedFinal = 0x20'0000, kMemberIsHidden = 0x40'0000;
constexpr int kHandleKindShift = 24;
constexpr int32_t kUnconditionalLookup = 0x20;

int32_t kind_flags(HandleKind kind) { return static_cast<int32_t>(kind) << kHandleKindShift; }
HandleKind kind_of_member(Ref member) {
  return static_cast<HandleKind>(member_flags.get(member) >> kHandleKindShift & 0xf);
}

void append_type_descriptor(std::string& text, Ref mirror) {
  const Class& type = *class_of_mirror(mirror);
  if (type.is_primitive())
    text += descriptor_letter(type.element_type);
  else if (type.is_array())
    text += type.name->view();
  else
    text.append("L").append(type.name->view()).append(";");
}

// `type` is a Class, a MethodType or a descriptor already.
std::string descriptor_of_member_type(Ref type) {
  if (string_class.is_instance(type)) return to_utf8(type);
  std::string text;
  if (class_class.is_instance(type)) {
    append_type_descriptor(text, type);
    return text;
  }
  Ref parameters = method_type_parameters.get(type);
  text += '(';
  for (int32_t i = 0; i < array_length(parameters); ++i) append_type_descriptor(text, load_element<Ref>(parameters, i));
  text += ')';
  append_type_descriptor(text, method_type_result.get(type));
  return text;
}

void name_field(Ref member, const Field& field, bool is_setter) {
  HandleKind getter = field.is_static() ? HandleKind::kGetStatic : HandleKind::kGetField;
  HandleKind setter = field.is_static() ? HandleKind::kPutStatic : HandleKind::kPutField;
  member_flags.set(member, field.access_flags | kMemberIsField | kind_flags(is_setter ? setter : getter) |
                               (is_trusted_final(field) ? kMemberIsTrustedFinal : 0));
  member_offset.set(member, field.offset);
  member_class.set(member, field.holder->mirror());
}

// The kind tells the library which linkTo primitive to use. `referenced` is the class that the method was asked of.
Result<> name_method(Thread& self, Ref member, Method& method, Class& referenced, bool dispatches) {
  Rooted kept(self, member);
  Ref resolved_name = TRY(resolved_method_name(self, method));
  Class* reported = method.holder;
  HandleKind kind = HandleKind::kInvokeVirtual;
  if (method.is_static()) {
    kind = HandleKind::kInvokeStatic;
  } else if (!dispatches || method.dispatch_index == Method::kNoDispatch || method.is_final() ||
             method.holder->is_final()) {
    kind = HandleKind::kInvokeSpecial;
  } else if (method.holder->is_interface()) {
    if (referenced.is_interface())
      kind = HandleKind::kInvokeInterface;
    else
      reported = &referenced;
  }
  member_flags.set(kept.get(), method.access_flags | kind_flags(kind) |
                                   (method.is_constructor() ? kMemberIsConstructor : kMemberIsMethod) |
                                   (method.is_caller_sensitive ? kMemberIsCallerSensitive : 0) |
                                   (method.is_hidden ? kMemberIsHidden : 0));
  member_name_method.set(kept.get(), resolved_name);
  member_class.set(kept.get(), reported->mirror());
  return {};
}

Result<Method*> find_named_method(Thread& self, Class& referenced, const Symbol* name, const Symbol* descriptor,
                                  HandleKind kind, Class* accessor) {
  bool wants_interface = kind == HandleKind::kInvokeInterface;
  if ((wants_interface || kind == HandleKind::kInvokeVirtual) && referenced.is_interface() != wants_interface) {
    return throw_new(self, kIncompatibleClassChangeError, "Found {} {}, but {} was expected",
                     wants_interface ? "class" : "interface", referenced.external_name(),
                     wants_interface ? "interface" : "class");
  }
  Method* method = TRY(resolve_method_in(self, referenced, name, descriptor, accessor));
  if (is_signature_polymorphic(*method)) method = TRY(method_handle_primitive(self, *method, descriptor->view()));
  if (!method || (method->is_constructor() && method->holder != &referenced)) {
    return throw_new(self, kNoSuchMethodError, "{}.{}{}", referenced.external_name(), name->view(), descriptor->view());
  }
  if (method->is_static() != (kind == HandleKind::kInvokeStatic)) {
    return throw_new(self, kIncompatibleClassChangeError, "Expected {} method '{}'",
                     method->is_static() ? "instance not static" : "static", describe_method(*method));
  }
  if (kind == HandleKind::kInvokeSpecial && method->is_abstract()) {
    return throw_new(self, kAbstractMethodError, "'{}'", describe_method(*method));
  }
  return method;
}

Result<> resolve_named_member(Thread& self, Rooted& member, Class* accessor) {
  Ref type = member_type.get(member.get());
  if (!member_class.get(member.get()) || !member_simple_name.get(member.get()) || !type) {
    return throw_new(self, kIllegalArgumentException, "nothing to resolve");
  }
  Class& referenced = *class_of_mirror(member_class.get(member.get()));
  TemporarySymbol name(to_utf8(member_simple_name.get(member.get())));
  TemporarySymbol descriptor(descriptor_of_member_type(type));
  HandleKind kind = kind_of_member(member.get());
  bool is_field = kind <= HandleKind::kPutStatic;
  if (referenced.is_primitive() || name.get()->view() == "<clinit>") {
    return throw_message(self, is_field ? kNoSuchFieldError : kNoSuchMethodError, name.get()->view());
  }
  TRY(link_class(self, referenced));
  if (is_field) {
    // The library makes the access checks for a field.
    Field* field = TRY(resolve_field_in(self, referenced, name.get(), descriptor.get(), nullptr));
    name_field(member.get(), *field, kind >= HandleKind::kPutField);
    return {};
  }
  Method* method = TRY(find_named_method(self, referenced, name.get(), descriptor.get(), kind, accessor));
  return name_method(self, member.get(), *method, referenced,
                     kind == HandleKind::kInvokeVirtual || kind == HandleKind::kInvokeInterface);
}

Result<Ref> resolve_member_name(Thread& self, Ref member, Ref caller, int32_t lookup_mode, bool is_speculative) {
  if (member_name_method.get(member)) return member;
  Rooted kept(self, member);
  Class* accessor = caller && lookup_mode != kUnconditionalLookup ? class_of_mirror(caller) : nullptr;
  if (is_speculative) {
    // The library probes for hundreds of pregenerated forms; most misses need no exception.
    Ref holder = member_class.get(member);
    Ref name = member_simple_name.get(member);
    if (holder && name && kind_of_member(member) == HandleKind::kInvokeStatic &&
        class_of_mirror(holder)->super == object_class.if_loaded()) {
      std::string wanted = to_utf8(name);
      if (std::ranges::none_of(class_of_mirror(holder)->methods,
                               [&](const Method& each) { return each.name->view() == wanted; }))
        return nullptr;
    }
  }
  if (resolve_named_member(self, kept, accessor).ok()) return kept.get();
  if (!is_speculative) return Thrown{};
  self.pending_exception = nullptr;
  return nullptr;
}

// A signature-polymorphic method is left unresolved, which the library takes as its cue.
Result<> name_reflected_member(Thread& self, Ref member, Ref reflected) {
  if (reflected_field_class.is_instance(reflected)) {
    name_field(member, *field_of_reflected(reflected), false);
    return {};
  }
  Method& method = *method_of_reflected(reflected);
  if (is_signature_polymorphic(method)) return {};
  return name_method(self, member, method, *method.holder, true);
}

// Supplies a missing name and type.
Result<> expand_member_name(Thread& self, Ref member) {
  if (!member_name_method.get(member)) return throw_new(self, kInternalError, "nothing to expand");
  Rooted kept(self, member);
  const Method& method = *target_of_member_name(member);
  for (auto [field, text] : {std::pair(&member_simple_name, method.name), std::pair(&member_type, method.descriptor)}) {
    if (field->get(kept.get())) continue;
    Ref string = TRY(intern_string(self, text->view()));
    field->set(kept.get(), string);
  }
  return {};
}

int64_t offset_of_named_field(Thread& /*self*/, Ref member) { return member_offset.get(member); }
Ref base_of_named_field(Thread& /*self*/, Ref member) { return member_class.get(member); }

// For the library's assertions: {offset or dispatch index, the holder of a field or the name of a method}.
Result<Ref> describe_member_name(Thread& self, Ref member) {
  Rooted kept(self, member);
  HandleKind kind = kind_of_member(member);
  bool is_field = kind <= HandleKind::kPutStatic;
  int64_t index = is_field ? member_offset.get(member) : Method::kNoDispatch;
  if (kind == HandleKind::kInvokeVirtual || kind == HandleKind::kInvokeInterface)
    index = target_of_member_name(member)->dispatch_index;
  Rooted boxed(self, TRY(box(self, {BasicType::kLong, to_slot(index)})));
  Ref pair = TRY(new_object_array(self, *object_class.if_loaded(), 2));
  store_element<Ref>(pair, 0, boxed.get());
  store_element<Ref>(pair, 1, is_field ? member_class.get(kept.get()) : kept.get());
  return pair;
}

void retarget_call_site(Thread& self, Ref site, Ref target) {
  call_site_target.set(site, target);
  on_call_site_changed(self, site);
}

// With assertions on, the library asks for constants to compare with its own until it is given no name.
int32_t offer_no_constant(Thread& /*self*/) { return 0; }
void register_no_natives(Thread& /*self*/) {}

const BuiltinClass kMethodHandleBuiltins(
    kMethodHandleNatives,
    {
        builtin<register_no_natives>("registerNatives", "()V"),
        builtin<name_reflected_member>("init", "(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V"),
        builtin<expand_member_name>("expand", "(Ljava/lang/invoke/MemberName;)V"),
        builtin<resolve_member_name>("resolve",
                                     "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;"),
        builtin<offset_of_named_field>("objectFieldOffset", "(Ljava/lang/invoke/MemberName;)J"),
        builtin<offset_of_named_field>("staticFieldOffset", "(Ljava/lang/invoke/MemberName;)J"),
        builtin<base_of_named_field>("staticFieldBase", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;"),
        builtin<describe_member_name>("getMemberVMInfo", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;"),
        builtin<retarget_call_site>("setCallSiteTargetNormal",
                                    "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"),
        builtin<retarget_call_site>("setCallSiteTargetVolatile",
                                    "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"),
        builtin<offer_no_constant>("getNamedCon", "(I[Ljava/lang/Object;)I"),
    });

}  // namespace

Result<Ref> resolved_method_name(Thread& self, Method& method) {
  Rooted holder(self, method.holder->mirror());
  Ref name = TRY(new_instance(self, *TRY(resolved_name_class.initialize(self))));
  resolved_name_target.set(name, &method);
  resolved_name_holder.set(name, holder.get());
  return name;
}

}  // namespace weft
