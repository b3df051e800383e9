// A report as text, as JSON and as JUnit's XML.
#pragma once

#include <string>
#include <string_view>

#include "stress/command/litmus/report.h"

namespace weft::command::litmus {

// Escapes what a terminal would obey and what XML cannot hold. Line breaks and tabs stay.
std::string printable(std::string_view text);

std::string describe(const Problem& problem);
// With `explain`, the executions of interesting outcomes follow the table, besides those of failing ones.
std::string describe(const Test& test, bool explain);
std::string summarize(const Report& report);

std::string to_json(const Report& report);
std::string to_junit(const Report& report);

}  // namespace weft::command::litmus
