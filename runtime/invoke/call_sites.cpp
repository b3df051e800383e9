#include "runtime/invoke/call_sites.h"

#include <string>

#include "objects/descriptor.h"
#include "runtime/interpreter/calls.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/invoke/constants.h"
#include "runtime/invoke/member_names.h"
#include "runtime/loading/class_loading.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/failure_summary.h"
#include "runtime/support/strings.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownMethod link_call_site(kMethodHandleNatives, "linkCallSite",
                                     "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                                     "Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
constinit KnownMethod link_invoker(kMethodHandleNatives, "linkMethod",
                                   "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;"
                                   "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");

// Primitives are made on demand and never freed: there are only as many as there are erased descriptors. The lists
// grow at the head by CAS. Two threads may each add an equal one, which is harmless.
struct PrimitiveNode {
  Method method;
  PrimitiveNode* next;
};
WEFT_IN_SNAPSHOT constinit Shared<PrimitiveNode*> primitive_buckets[256];

std::optional<MethodKind> primitive_kind(std::string_view name) {
  constexpr std::pair<std::string_view, MethodKind> kKinds[] = {
      {"invokeBasic", MethodKind::kInvokeBasic},         {"linkToStatic", MethodKind::kLinkToStatic},
      {"linkToSpecial", MethodKind::kLinkToSpecial},     {"linkToVirtual", MethodKind::kLinkToVirtual},
      {"linkToInterface", MethodKind::kLinkToInterface}, {"linkToNative", MethodKind::kLinkToNative}};
  for (auto [known, kind] : kKinds) {
    if (name == known) return kind;
  }
  return std::nullopt;
}

std::string_view erase_type(std::string_view descriptor) {
  if (basic_type_of(descriptor[0]) == BasicType::kReference) return "Ljava/lang/Object;";
  return std::string_view("ZBCS").find(descriptor[0]) == std::string_view::npos ? descriptor : "I";
}

std::string erase_descriptor(std::string_view descriptor) {
  std::string erased = "(";
  std::string_view result = for_each_parameter(descriptor, [&](std::string_view each) { erased += erase_type(each); });
  return erased.append(")").append(erase_type(result));
}

Result<LinkedCall*> new_linked_call(Thread& self, ConstantPool& pool, Method* invoker, Ref appendix) {
  LinkedCall call{invoker, appendix ? pool.loader_data->add_root(appendix) : nullptr};
  if (invoker && !invoker->holder->loader_data->is_permanent()) pool.loader_data->add_root(invoker->holder->mirror());
  return new (TRY(allocate_metadata(self, *pool.loader_data, sizeof(LinkedCall)))) LinkedCall(call);
}

// `link` calls the library, which leaves the appendix in the array that it is given and returns the invoker's name.
Result<LinkedCall*> link_through_library(Thread& self, ConstantPool& pool, FunctionRef<Result<Ref>(const Ref*)> link) {
  Rooted appendix_box(self, TRY(new_object_array(self, *object_class.if_loaded(), 1)));
  Rooted member(self, TRY(link(appendix_box.address())));
  Method* invoker = target_of_member_name(member.get());
  TRY(initialize_class(self, *invoker->holder));
  return new_linked_call(self, pool, invoker, load_element<Ref>(appendix_box.get(), 0));
}

}  // namespace

Result<Method*> method_handle_primitive(Thread& self, Method& declared, std::string_view descriptor) {
  std::optional<MethodKind> kind = primitive_kind(declared.name->view());
  if (!kind) return nullptr;
  const Symbol* erased = intern(erase_descriptor(descriptor));
  Shared<PrimitiveNode*>& bucket = primitive_buckets[erased->hash % std::size(primitive_buckets)];
  PrimitiveNode* head = bucket.load_acquire();  // Pairs with the CAS below.
  for (PrimitiveNode* node = head; node; node = node->next) {
    if (node->method.kind == *kind && node->method.descriptor == erased) return &node->method;
  }

  auto* node = new (TRY(allocate_metadata(self, boot_loader_data(), sizeof(PrimitiveNode)))) PrimitiveNode{{}, head};
  Method& method = node->method;
  method.access_flags = (declared.access_flags & kAccStatic) | kAccNative | kAccFinal | kAccSynthetic;
  method.kind = *kind;
  method.result_type = basic_type_of(result_descriptor(erased->view())[0]);
  method.max_locals = method.argument_slots = parameter_slots(descriptor) + (declared.is_static() ? 0 : 1);
  method.dispatch_index = Method::kNoDispatch;
  method.holder = declared.holder;
  method.pool = declared.pool;
  method.is_hidden = true;
  method.name = declared.name;
  method.descriptor = erased;
  prepare_method(method);
  while (!bucket.atomic().compare_exchange_weak(node->next, node, std::memory_order_acq_rel)) {
  }
  return &method;
}

void for_each_method_handle_primitive(FunctionRef<void(Method&)> visit) {
  for (const Shared<PrimitiveNode*>& bucket : primitive_buckets) {
    for (PrimitiveNode* node = bucket.load_acquire(); node; node = node->next) visit(node->method);
  }
}

Result<const LinkedCall*> link_dynamic_call(Thread& self, ConstantPool& pool, uint32_t index, Rooted& failure) {
  Result<LinkedCall*> linked = link_through_library(self, pool, [&](const Ref* appendix_box) -> Result<Ref> {
    return call_bootstrap_linker(self, *TRY(link_call_site.get(self)), pool, index, appendix_box);
  });
  if (linked.ok()) return linked.value();
  if (!pending_exception_is(self, kLinkageError)) return Thrown{};
  Ref summary = summarize_link_failure(self);
  failure.set(take_exception(self));
  return TRY(new_linked_call(self, pool, nullptr, summary));
}

Result<> link_polymorphic_call(Thread& self, ConstantPool& pool, uint32_t index, Method& declared) {
  if (pool.linked_call_at(index)) return {};
  std::string_view descriptor = pool.utf8_at(pool.descriptor_index_of(index));
  auto link_invoker_method = [&](const Ref* appendix_box) -> Result<Ref> {
    Method* linker = TRY(link_invoker.get(self));
    Rooted type(self, TRY(resolve_descriptor(self, *pool.holder, descriptor)));
    Ref name = TRY(intern_string(self, declared.name->view()));
    return call<Ref>(self, *linker, pool.holder->mirror(), static_cast<int32_t>(HandleKind::kInvokeVirtual),
                     declared.holder->mirror(), name, type.get(), *appendix_box);
  };
  Method* primitive = TRY(method_handle_primitive(self, declared, descriptor));
  LinkedCall* linked = TRY(primitive ? new_linked_call(self, pool, primitive, nullptr)
                                     : link_through_library(self, pool, link_invoker_method));
  pool.resolved[index].publish(reinterpret_cast<uintptr_t>(linked) | ConstantPool::kLinkedCall);
  return {};
}

}  // namespace weft
