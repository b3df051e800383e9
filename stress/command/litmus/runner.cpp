#include "stress/command/litmus/runner.h"

#include <cmath>
#include <limits>
#include <utility>

#include "base/text.h"
#include "stress/command/failure.h"
#include "stress/command/home.h"

namespace weft::command::litmus {
namespace {

// Beyond its own limits, what a VM gets to load a test and to report on it.
constexpr double kGraceSeconds = 5;

std::vector<std::string> fields_from(const Message& message, int first) {
  return {message.begin() + first, message.end()};
}

std::string as_millis(double seconds) { return std::to_string(std::llround(seconds * 1000)); }

double as_seconds(const std::string& nanos) { return std::stod(nanos) / 1e9; }

Expect parse_expect(const std::string& name) {
  if (name == "ACCEPTABLE") return Expect::kAcceptable;
  if (name == "ACCEPTABLE_INTERESTING") return Expect::kInteresting;
  return name == "FORBIDDEN" ? Expect::kForbidden : Expect::kUndeclared;
}

void record(const Message& message, const std::string& mode, Test& test) {
  const std::string& kind = message[0];
  if (kind == "seen" || kind == "reached") {
    Outcome& outcome = test.outcomes[message.at(1)];
    outcome.rule = std::stoi(message.at(2));
    if (kind == "seen") {
      outcome.seen += std::stoull(message.at(3));
    } else {
      outcome.reached = true;
      outcome.execution = fields_from(message, 3);
    }
  } else if (kind == "raced") {
    test.hardware = {.seconds = as_seconds(message.at(1)), .note = message.at(2)};
    for (const auto& [text, outcome] : test.outcomes) test.hardware->samples += outcome.seen;
  } else if (kind == "searched") {
    test.model = {std::stoull(message.at(4)), as_seconds(message.at(1)), message.at(2) == "true", message.at(3)};
  } else if (kind == "fault") {
    test.faults.push_back({mode, message.at(1), fields_from(message, 2)});
  }
}

}  // namespace

Runner::Runner(const LitmusOptions& options, std::filesystem::path scratch)
    : options_(options), scratch_(std::move(scratch)) {}

Report Runner::find_tests() {
  Message request = {"find", scratch_, options_.tests, options_.class_path};
  request.insert(request.end(), options_.inputs.begin(), options_.inputs.end());
  if (options_.inputs.empty()) request.push_back(bundled_jar("litmus-catalogue"));
  const Vm::Answer answer = Vm({"-XX:TieredStopAtLevel=1"}).ask(request, std::numeric_limits<double>::infinity());
  if (!answer.breakdown.empty()) throw Failure("while looking for tests, {}\n{}", answer.breakdown, answer.output);

  Report report;
  for (const Message& message : answer.messages) {
    const std::string& kind = message[0];
    if (kind == "problem") report.problems.push_back({message.at(1), std::stoi(message.at(2)), message.at(3)});
    if (kind == "test")
      report.tests.push_back({.name = message.at(1), .class_name = message.at(2), .description = message.at(3)});
    if (kind == "actors") report.tests.back().actors = fields_from(message, 1);
    if (kind == "references") report.tests.back().references = fields_from(message, 1);
    if (kind == "rule")
      report.tests.back().rules.push_back({message.at(1), parse_expect(message.at(2)), message.at(3)});
    if (kind == "class-path") class_path_ = fields_from(message, 1);
    if (kind == "model-options") model_options_ = fields_from(message, 1);
  }
  if (!report.problems.empty()) report.tests.clear();
  return report;
}

void Runner::race(Test& test) {
  // The actors may occupy every processor, so a background compiler would crawl.
  Vm vm(with_users_options({"-Xbatch"}));
  run(vm, "hardware", options_.time, test);
}

void Runner::search(Test& test) {
  if (!model_vm_) model_vm_.emplace(with_users_options(model_options_));
  const size_t earlier_faults = test.faults.size();
  run(*model_vm_, "model", options_.budget, test);
  if (test.faults.size() > earlier_faults) model_vm_.reset();
}

std::vector<std::string> Runner::with_users_options(std::vector<std::string> own) const {
  own.insert(own.end(), options_.vm_options.begin(), options_.vm_options.end());
  return own;
}

void Runner::run(Vm& vm, const std::string& mode, double seconds, Test& test) const {
  Message request = {mode, test.class_name, as_millis(seconds), as_millis(options_.timeout)};
  request.insert(request.end(), class_path_.begin(), class_path_.end());
  const Vm::Answer answer = vm.ask(request, seconds + options_.timeout + kGraceSeconds);
  for (const Message& message : answer.messages) record(message, mode, test);
  if (!answer.breakdown.empty()) {
    Fault& fault = test.faults.emplace_back(Fault{mode, answer.breakdown, {}});
    for (std::string_view line : split_text(answer.output, '\n')) {
      if (!line.empty()) fault.details.emplace_back(line);
    }
  }
}

}  // namespace weft::command::litmus
