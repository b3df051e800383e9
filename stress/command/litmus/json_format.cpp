#include <nlohmann/json.hpp>

#include "stress/command/litmus/formats.h"

namespace weft::command::litmus {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Test& test) {
  Json outcomes = Json::array();
  for (const Row& row : test.rows()) {
    Json reachable;
    if (row.outcome.reached || (test.model && test.model->complete)) reachable = row.outcome.reached;
    outcomes.push_back({{"outcome", row.text},
                        {"expectation", name_of(row.expect)},
                        {"description", row.description},
                        {"seen", test.hardware ? Json(row.outcome.seen) : Json()},
                        {"reachable", reachable},
                        {"execution", row.outcome.execution}});
  }
  Json faults = Json::array();
  for (const Fault& fault : test.faults) {
    faults.push_back({{"mode", fault.mode}, {"summary", fault.summary}, {"details", fault.details}});
  }
  Json hardware, model;
  if (const auto& run = test.hardware) {
    hardware = {{"samples", run->samples}, {"seconds", run->seconds}, {"note", run->note}};
  }
  if (const auto& run = test.model) {
    model = {
        {"executions", run->executions}, {"seconds", run->seconds}, {"complete", run->complete}, {"limit", run->limit}};
  }
  const std::vector<std::string> failures = test.failures();
  return {{"name", test.name},
          {"description", test.description},
          {"references", test.references},
          {"actors", test.actors},
          {"passed", failures.empty()},
          {"failures", failures},
          {"outcomes", outcomes},
          {"faults", faults},
          {"hardware", hardware},
          {"model", model},
          {"missed_by_model", test.missed_by_model()}};
}

}  // namespace

std::string to_json(const Report& report) {
  Json problems = Json::array(), tests = Json::array();
  for (const Problem& problem : report.problems) {
    problems.push_back({{"file", problem.file}, {"line", problem.line}, {"message", problem.message}});
  }
  for (const Test& test : report.tests) tests.push_back(json_of(test));
  const bool passed = problems.empty() && report.failed_tests() == 0;
  const Json all = {{"passed", passed}, {"problems", problems}, {"tests", tests}};
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace weft::command::litmus
