#include <nlohmann/json.hpp>

#include "runtime/races/reports.h"

namespace weft {
namespace {

using Json = nlohmann::ordered_json;

Json access_as_json(const RacingAccess& access) {
  Json stack = Json::array();
  for (const SourceLine* frame : access.trace.frames) {
    if (frame->is_hidden && !stack.empty()) continue;
    stack.push_back({{"method", frame->method}, {"file", frame->file}, {"line", frame->line}});
  }
  const ThreadName& thread = access.thread;
  return {{"kind", access.is_write ? "write" : "read"},
          {"thread", {{"id", thread.id}, {"name", thread.name}, {"virtual", thread.is_virtual}}},
          {"context", !access.trace.has_callers ? "none"
                      : access.is_exact         ? "exact"
                                                : "sampled"},
          {"locks", access.trace.locks},
          {"stack", stack}};
}

}  // namespace

std::string race_as_json(const DataRace& race) {
  Json json = {{"variable", race.variable}};
  if (race.index) json["index"] = *race.index;
  json["later"] = access_as_json(race.later);
  json["earlier"] = access_as_json(race.earlier);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace weft
