#include <nlohmann/json.hpp>

#include "runtime/races/reports.h"

namespace weft {
namespace {

using Json = nlohmann::ordered_json;

Json stack_as_json(std::span<const SourceLine* const> frames) {
  Json stack = Json::array();
  for (const SourceLine* frame : frames) {
    if (frame->is_hidden && !stack.empty()) continue;
    stack.push_back({{"method", frame->method}, {"file", frame->file}, {"line", frame->line}});
  }
  return stack;
}

Json access_as_json(const RacingAccess& access) {
  const ThreadName& thread = access.thread;
  const AccessTrace& trace = access.trace;
  Json json = {{"kind", access.is_write ? "write" : "read"},
               {"thread", {{"id", thread.id}, {"name", thread.name}, {"virtual", thread.is_virtual}}},
               {"locks", access.is_exact ? Json(trace.locks) : Json()},
               {"stack", stack_as_json(access.sure_frames())}};
  if (access.is_among_neighbours) json["among_neighbours"] = true;
  if (!access.is_exact && trace.has_callers)
    json["sample"] = {{"locks", trace.locks}, {"stack", stack_as_json(trace.frames)}};
  return json;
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
