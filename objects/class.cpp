#include "objects/class.h"

#include <algorithm>
#include <bit>

namespace weft {
namespace {

constexpr size_t kLinearSearchMembers = 12;

// From the addresses, so that building a table reads no symbol.
size_t member_hash(const Symbol* name, const Symbol* descriptor) {
  uint64_t key = reinterpret_cast<uintptr_t>(name) * 31 + reinterpret_cast<uintptr_t>(descriptor);
  return key * 0x9e37'79b9'7f4a'7c15 >> 40;
}

template <typename Member>
void fill_member_lookup(std::span<Member> members, std::span<uint16_t> lookup) {
  if (lookup.empty()) return;
  for (size_t position = 0; position < members.size(); ++position) {
    size_t slot = member_hash(members[position].name, members[position].descriptor);
    while (lookup[slot & (lookup.size() - 1)] != 0) ++slot;
    lookup[slot & (lookup.size() - 1)] = static_cast<uint16_t>(position + 1);
  }
}

template <typename Member>
Member* find_member(std::span<Member> members, std::span<uint16_t> lookup, const Symbol* name,
                    const Symbol* descriptor) {
  auto matches = [&](const Member& member) { return member.name == name && member.descriptor == descriptor; };
  if (lookup.empty()) {
    auto found = std::find_if(members.begin(), members.end(), matches);
    return found == members.end() ? nullptr : &*found;
  }
  for (size_t slot = member_hash(name, descriptor);; ++slot) {
    uint16_t entry = lookup[slot & (lookup.size() - 1)];
    if (entry == 0) return nullptr;
    if (matches(members[entry - 1])) return &members[entry - 1];
  }
}

}  // namespace

size_t Class::lookup_length(size_t members) { return members <= kLinearSearchMembers ? 0 : std::bit_ceil(2 * members); }

// Interfaces with methods have the first choice, and of those the ones that were added last.
void Class::index_secondary_supers() {
  auto low = [](const void* address) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(address)); };
  for (const Class* secondary : secondary_supers) {
    SecondaryEntry& entry = secondary_table[secondary->secondary_place];
    if (entry.type != 0 && entry.type != low(secondary)) crowded_places |= 1U << secondary->secondary_place;
    entry = {low(secondary), 0};
  }
  for (const ItableEntry& entry : itable) {
    if (entry.methods) secondary_table[entry.interface->secondary_place] = {low(entry.interface), low(entry.methods)};
  }
}

void Class::index_members() {
  fill_member_lookup(methods, method_lookup);
  fill_member_lookup(fields, field_lookup);
}

Method* Class::find_method(const Symbol* method_name, const Symbol* descriptor) const {
  return find_member(methods, method_lookup, method_name, descriptor);
}

Field* Class::find_field(const Symbol* field_name, const Symbol* descriptor) const {
  Field* field = find_member(fields, field_lookup, field_name, descriptor);
  return field && !field->is_injected ? field : nullptr;
}

std::string Class::external_name() const {
  std::string result(name->view());
  std::replace(result.begin(), result.end(), '/', '.');
  if (element_class().is_hidden) result[result.rfind('+')] = '/';
  return result;
}

}  // namespace weft
