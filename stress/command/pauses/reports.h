#pragma once

#include <string>
#include <string_view>

#include "stress/command/pauses/measured_run.h"

namespace weft::command {

std::string terminal_report(const Measurements& measurements);
std::string json_report(const Measurements& measurements);
// A page that needs no other file.
std::string html_report(const std::string& json);

// What the program felt.
inline std::string_view delay_name(const PausesPlan& plan) { return plan.load ? "Request latency" : "Hiccups"; }

}  // namespace weft::command
