// -Xlog[:[selections][:[output][:[decorators][:output options]]]], where a selection is tag[+tag...][*][=level].
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/log_config.h"

namespace weft {

// Applies `specification`, the text after "-Xlog:", to `config`. Returns HotSpot's message if it is malformed.
// `ignored` gains the selections that ask for messages of which Weft has none.
std::optional<std::string> apply_log_option(std::string_view specification, LogConfig& config,
                                            std::vector<std::string>& ignored);

// For -Xlog:help.
std::string describe_log_options();

}  // namespace weft
