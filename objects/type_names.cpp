#include "objects/type_names.h"

#include <algorithm>

namespace weft {

std::string source_type_name(std::string_view descriptor) {
  size_t dimensions = descriptor.find_first_not_of('[');
  descriptor.remove_prefix(dimensions);
  std::string name(descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2)
                                        : primitive_name(basic_type_of(descriptor[0])));
  std::replace(name.begin(), name.end(), '/', '.');
  while (dimensions-- > 0) name += "[]";
  return name;
}

}  // namespace weft
