#pragma once

#include <string_view>

#include "objects/basic_type.h"

namespace weft {

// The first field descriptor in well-formed `text`.
constexpr std::string_view first_descriptor(std::string_view text) {
  size_t end = 0;
  while (text[end] == '[') ++end;
  if (text[end] == 'L') end = text.find(';', end);
  return text.substr(0, end + 1);
}

// Calls `visit` with the descriptor of each parameter of a well-formed method descriptor. Returns that of the result.
template <typename Visit>
constexpr std::string_view for_each_parameter(std::string_view descriptor, Visit&& visit) {
  descriptor.remove_prefix(1);
  while (descriptor[0] != ')') {
    std::string_view parameter = first_descriptor(descriptor);
    visit(parameter);
    descriptor.remove_prefix(parameter.size());
  }
  return descriptor.substr(1);
}

constexpr std::string_view result_descriptor(std::string_view descriptor) {
  return for_each_parameter(descriptor, [](std::string_view) {});
}

// Without the receiver.
constexpr uint32_t parameter_slots(std::string_view descriptor) {
  uint32_t slots = 0;
  for_each_parameter(descriptor, [&](std::string_view parameter) { slots += slots_of(basic_type_of(parameter[0])); });
  return slots;
}

}  // namespace weft
