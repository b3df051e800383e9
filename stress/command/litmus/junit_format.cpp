#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "stress/command/litmus/formats.h"

namespace weft::command::litmus {
namespace {

pugi::xml_node add_case(pugi::xml_node suite, std::string_view class_name, std::string_view name, double seconds) {
  pugi::xml_node node = suite.append_child("testcase");
  node.append_attribute("classname") = printable(class_name).c_str();
  node.append_attribute("name") = printable(name).c_str();
  node.append_attribute("time") = fmt::format("{:.3f}", seconds).c_str();
  return node;
}

void add_verdict(pugi::xml_node test_case, const char* kind, std::string_view message, const std::string& text) {
  pugi::xml_node node = test_case.append_child(kind);
  node.append_attribute("message") = printable(message).c_str();
  node.text() = text.c_str();
}

}  // namespace

std::string to_junit(const Report& report) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuite");
  suite.append_attribute("name") = "weft litmus";
  suite.append_attribute("tests") = report.tests.size() + report.problems.size();
  suite.append_attribute("failures") = report.failed_tests();
  suite.append_attribute("errors") = report.problems.size();
  for (const Problem& problem : report.problems) {
    add_verdict(add_case(suite, problem.file.empty() ? "weft" : problem.file, "load", 0), "error", problem.message,
                describe(problem));
  }
  for (const Test& test : report.tests) {
    const double seconds = (test.hardware ? test.hardware->seconds : 0) + (test.model ? test.model->seconds : 0);
    pugi::xml_node node = add_case(suite, test.name, test.name.substr(test.name.rfind('.') + 1), seconds);
    if (const std::vector<std::string> failures = test.failures(); !failures.empty()) {
      add_verdict(node, "failure", failures[0], describe(test, false));
    } else {
      node.append_child("system-out").text() = describe(test, false).c_str();
    }
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace weft::command::litmus
