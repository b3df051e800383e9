// The file of -XX:RaceSuppressions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft {

class Suppressions {
 public:
  // An error names the line.
  [[nodiscard]] bool parse(std::string_view text, std::string& error);

  bool covers_variable(const std::string& name) const;
  // Class.method
  bool covers_method(const std::string& name) const;

 private:
  std::vector<std::string> variables_, methods_;  // For fnmatch.
};

}  // namespace weft
