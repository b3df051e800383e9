#include "runtime/loading/access_checks.h"

#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/modules.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

constexpr uint16_t kFirstNestVersion = 55;

// Of a Class entry, or 0.
uint16_t claimed_host_index(const Class& klass) {
  if (klass.major_version < kFirstNestVersion) return 0;
  std::optional<Bytes> attribute = klass.attributes.find(*klass.pool, "NestHost");
  return attribute ? read_u16(attribute->data()) : 0;
}

// `claimed` is null if there is no claim, or if it did not resolve.
Class* settle_nest_host(Class& klass, Class* claimed) {
  bool valid = claimed && claimed->package == klass.package && claimed->major_version >= kFirstNestVersion &&
               attribute_lists_class(*claimed, "NestMembers", klass.name->view());
  return klass.nest_host.publish(valid ? claimed : &klass);
}

// Null if it does not resolve. Only the VM's own failures are passed on.
Result<Class*> resolve_nest_class(Thread& self, const Class& klass, uint16_t index) {
  Result<Class*> resolved = resolve_class(self, *klass.pool, index);
  if (resolved.ok() || pending_exception_is(self, "java/lang/VirtualMachineError")) return resolved;
  take_exception(self);
  return nullptr;
}

Class* known_nest_host(Thread& self, Class& klass) {
  if (Class* host = klass.nest_host.load_acquire()) return host;
  uint16_t index = claimed_host_index(klass);
  Class* claimed = index != 0 ? try_resolve_class(self, *klass.pool, index) : nullptr;
  return index == 0 || claimed ? settle_nest_host(klass, claimed) : nullptr;
}

}  // namespace

bool can_access_class(const Class& accessor, const Class& target) {
  if (accessor.package == target.package) return true;
  if (!target.is_public()) return false;
  return can_read(module_of(accessor), module_of(target)) && is_exported_to(*target.package, module_of(accessor));
}

std::optional<std::string> describe_module_denial(Thread& self, const Class& accessor, const Class& target) {
  if (!target.is_public()) return std::nullopt;
  std::string from = describe_module(self, module_of(accessor));
  std::string to = describe_module(self, module_of(target));
  std::string reason = can_read(module_of(accessor), module_of(target))
                           ? fmt::format("{} does not export {} to {}", to, dotted(target.package->name), from)
                           : fmt::format("{} does not read {}", from, to);
  return fmt::format("class {} (in {}) cannot access class {} (in {}) because {}", accessor.external_name(), from,
                     target.external_name(), to, reason);
}

Result<> check_class_access(Thread& self, Class& accessor, Class& target) {
  const Class& element = target.element_class();
  if (can_access_class(accessor, element)) return {};
  if (auto denial = describe_module_denial(self, accessor, element))
    return throw_message(self, kIllegalAccessError, *denial);
  return throw_new(self, kIllegalAccessError, "failed to access class {} from class {} ({})", element.external_name(),
                   accessor.external_name(), describe_locations(element, accessor));
}

std::optional<bool> can_access_member(const Class& accessor, const Class& referenced, const Class& holder,
                                      AccessFlags member) {
  if (member.is_public() || &accessor == &holder) return true;
  if (member.is_private()) return std::nullopt;
  if (accessor.package == holder.package) return true;
  return member.is_protected() && accessor.is_subtype_of(&holder) &&
         (member.is_static() || accessor.is_subtype_of(&referenced) || referenced.is_subtype_of(&accessor));
}

bool attribute_lists_class(const Class& klass, std::string_view attribute, std::string_view name) {
  Bytes list = klass.attributes.find(*klass.pool, attribute).value_or(Bytes());
  for (size_t at = 2; at + 2 <= list.size(); at += 2) {
    if (klass.pool->class_name_at(read_u16(&list[at])) == name) return true;
  }
  return false;
}

Result<Class*> nest_host_of(Thread& self, Class& klass) {
  // Pairs with the publication in settle_nest_host.
  if (Class* host = klass.nest_host.load_acquire()) return host;
  uint16_t index = claimed_host_index(klass);
  return settle_nest_host(klass, index != 0 ? TRY(resolve_nest_class(self, klass, index)) : nullptr);
}

Result<bool> are_nestmates(Thread& self, Class& first, Class& second) {
  Class* host = TRY(nest_host_of(self, first));
  return host == TRY(nest_host_of(self, second));
}

bool are_known_nestmates(Thread& self, Class& first, Class& second) {
  Class* host = known_nest_host(self, first);
  return host && host == known_nest_host(self, second);
}

Result<std::vector<Class*>> nest_members_of(Thread& self, Class& klass) {
  Class& host = *TRY(nest_host_of(self, klass));
  std::vector<Class*> members = {&host};
  if (host.major_version < kFirstNestVersion || host.is_hidden) return members;
  Bytes list = host.attributes.find(*host.pool, "NestMembers").value_or(Bytes());
  for (size_t at = 2; at + 2 <= list.size(); at += 2) {
    Class* member = TRY(resolve_nest_class(self, host, read_u16(&list[at])));
    if (member && TRY(nest_host_of(self, *member)) == &host) members.push_back(member);
  }
  return members;
}

}  // namespace weft
