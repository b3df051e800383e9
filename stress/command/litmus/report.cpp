#include "stress/command/litmus/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace weft::command::litmus {

std::string_view name_of(Expect expect) {
  constexpr std::string_view kNames[] = {"acceptable", "interesting", "forbidden", "undeclared"};
  return kNames[static_cast<int>(expect)];
}

std::vector<Row> Test::rows() const {
  std::vector<Row> rows;
  std::set<int> matched;
  for (const auto& [text, outcome] : outcomes) {
    const Rule rule = outcome.rule < 0 ? Rule{"", Expect::kUndeclared, "No @Outcome matches"} : rules.at(outcome.rule);
    rows.push_back({text, rule.expect, rule.description, outcome});
    matched.insert(outcome.rule);
  }
  for (int i = 0; i < std::ssize(rules); i++) {
    const Rule& rule = rules[i];
    const bool is_dull_default = rule.id.empty() && rule.expect == Expect::kAcceptable;
    if (matched.contains(i) || outcomes.contains(rule.id) || is_dull_default) continue;
    rows.push_back({rule.id, rule.expect, rule.description, {.rule = i}});
  }
  std::ranges::sort(rows, {}, [](const Row& row) { return std::pair(row.text.empty(), row.text); });
  return rows;
}

std::vector<std::string> Test::failures() const {
  std::vector<std::string> failures;
  for (const Row& row : rows()) {
    if (!row.occurred() || !is_failing(row.expect)) continue;
    const char* how = !row.outcome.reached   ? "was seen on this hardware"
                      : row.outcome.seen > 0 ? "was seen on this hardware and is reachable in the model"
                                             : "is reachable in the model";
    failures.push_back(fmt::format("the {} outcome \"{}\" {}", name_of(row.expect), row.text, how));
  }
  for (const Fault& fault : faults) failures.push_back(fmt::format("in {} mode, {}", fault.mode, fault.summary));
  return failures;
}

std::vector<std::string> Test::missed_by_model() const {
  std::vector<std::string> missed;
  if (!model || !model->complete) return missed;
  for (const auto& [text, outcome] : outcomes) {
    if (!outcome.reached) missed.push_back(text);
  }
  return missed;
}

size_t Report::failed_tests() const {
  return std::ranges::count_if(tests, [](const Test& test) { return !test.failures().empty(); });
}

}  // namespace weft::command::litmus
