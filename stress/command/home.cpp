#include "stress/command/home.h"

namespace weft::command {

std::filesystem::path home() { return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path(); }

std::filesystem::path java_launcher() { return home() / "bin" / "java"; }

std::filesystem::path bundled_jar(std::string_view name) { return (home() / "lib" / "weft" / name).concat(".jar"); }

}  // namespace weft::command
