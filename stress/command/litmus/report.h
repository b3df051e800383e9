// What `weft litmus` learns about its tests, and what that amounts to.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::command::litmus {

enum class Expect { kAcceptable, kInteresting, kForbidden, kUndeclared };
std::string_view name_of(Expect expect);
inline bool is_failing(Expect expect) { return expect >= Expect::kForbidden; }

// One id of an @Outcome.
struct Rule {
  std::string id;  // Empty for the default.
  Expect expect;
  std::string description;
};

struct Outcome {
  int rule = -1;
  uint64_t seen = 0;
  bool reached = false;
  std::vector<std::string> execution;  // The shortest that the model found.
};

// An exception, a hang or a crash.
struct Fault {
  std::string mode;
  std::string summary;
  std::vector<std::string> details;
};

struct HardwareRun {
  uint64_t samples = 0;
  double seconds = 0;
  std::string note;
};

struct ModelRun {
  uint64_t executions = 0;
  double seconds = 0;
  bool complete = false;
  std::string limit;  // Why it is not.
};

// A line of a test's table.
struct Row {
  std::string text;  // The outcome, or the id of a rule that none matched.
  Expect expect;
  std::string description;
  Outcome outcome;

  bool occurred() const { return outcome.seen > 0 || outcome.reached; }
};

struct Test {
  std::string name, class_name, description;
  std::vector<std::string> actors, references;
  std::vector<Rule> rules;

  std::map<std::string, Outcome> outcomes;
  std::optional<HardwareRun> hardware;
  std::optional<ModelRun> model;
  std::vector<Fault> faults;

  std::vector<Row> rows() const;
  // A sentence for each thing that fails the test.
  std::vector<std::string> failures() const;
  // The outcomes that the hardware showed and a complete search did not.
  std::vector<std::string> missed_by_model() const;
};

// Input that cannot be run.
struct Problem {
  std::string file;  // May be empty.
  int line = 0;      // 0 if unknown.
  std::string message;
};

struct Report {
  std::vector<Problem> problems;
  std::vector<Test> tests;

  size_t failed_tests() const;
};

}  // namespace weft::command::litmus
