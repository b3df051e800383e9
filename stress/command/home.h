// The JDK home that holds this executable. It may have been moved since it was built.
#pragma once

#include <filesystem>
#include <string_view>

namespace weft::command {

std::filesystem::path home();
std::filesystem::path java_launcher();

// What weft_add_jar(name ...) built.
std::filesystem::path bundled_jar(std::string_view name);

}  // namespace weft::command
